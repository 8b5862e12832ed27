/* sigill/registers and sigtrap/registers: a skipped trap changes nothing but the PC. */
#include "checks/signals/aarch64/encodings.h"
#include "checks/signals/checks.h"
#include "observe/tracer/control.h"

#include <asm/ptrace.h>
#include <stdio.h>

#define CONDITION_FLAGS UINT64_C(0xf0000000)

_Static_assert(sizeof(ct_scalable_registers) == SVE_PT_SIZE(16, SVE_PT_REGS_SVE), "2,048 bits");

typedef struct {
    ct_registers registers;
    ct_vector_registers vectors;
    uint64_t thread_pointer;
    ct_scalable_registers scalable;
} snapshot;

/* Without SVE there is no such register set, and nothing to fill. */
static void fill_scalable(pid_t thread) {
    static ct_scalable_registers state;
    if (!ct_ptrace_get_register_set(thread, NT_ARM_SVE, &state, sizeof state))
        return;
    size_t quadwords = sve_vq_from_vl(state.length);
    state.flags |= SVE_PT_REGS_SVE;
    memset(state.bytes, 0, sizeof state.bytes);
    for (size_t at = SVE_PT_SVE_ZREGS_OFFSET; at < SVE_PT_SVE_FFR_OFFSET(quadwords); at++)
        ((uint8_t *)&state)[at] = (uint8_t)(at % 251 + 1);
    ct_ptrace_set_register_set(thread, NT_ARM_SVE, &state, SVE_PT_SIZE(quadwords, SVE_PT_REGS_SVE));
}

/* The traps take turns: default controls, others, and then SVE's registers in use. So resetting a
 * field shows too. x18 and x28 keep any value, since runtimes find their own state through them. */
static void prepare(ct_sweep *sweep, ct_registers *registers, ct_stop *stop) {
    enum { USUAL, UNUSUAL, SCALABLE, KINDS };
    size_t kind = sweep->tried % KINDS;
    for (unsigned i = 0; i < CT_COUNT(registers->user.regs); i++)
        if ((i != 18 && i != 28) || !registers->user.regs[i])
            registers->user.regs[i] = 0x0101010101010101ULL * (0x10U + i);
    registers->user.pstate &= ~CONDITION_FLAGS;
    registers->user.pstate |= kind == USUAL ? 0 : CONDITION_FLAGS;
    ct_vector_registers vectors = {.fpsr = kind == UNUSUAL ? 0x0800009f : 0, /* every flag */
                                   .fpcr =
                                       kind == UNUSUAL ? 0x03c00000 : 0}; /* flushes, truncates */
    for (unsigned i = 0; i < CT_COUNT(vectors.vregs); i++)
        memset(&vectors.vregs[i], (int)(0x40 + i), sizeof vectors.vregs[i]);
    ct_stop_check(
        stop, ct_ptrace_set_register_set(stop->thread->id, NT_PRFPREG, &vectors, sizeof vectors),
        "cannot set the vector registers");
    if (kind == SCALABLE)
        fill_scalable(stop->thread->id);
}

static void take(snapshot *now, const ct_stop *stop) {
    pid_t thread = stop->thread->id;
    now->registers = stop->registers;
    ct_ptrace_get_register_set(thread, NT_PRFPREG, &now->vectors, sizeof now->vectors);
    ct_ptrace_get_register_set(thread, NT_ARM_TLS, &now->thread_pointer, sizeof(uint64_t));
    ct_ptrace_get_scalable(thread, &now->scalable);
}

static void compare_general(ct_register_changes *changes, const struct user_regs_struct *before,
                            const struct user_regs_struct *after) {
    for (size_t i = 0; i < CT_COUNT(before->regs); i++) {
        char name[4];
        (void)snprintf(name, sizeof name, "x%zu", i);
        ct_note_change(changes, name, before->regs[i], after->regs[i]);
    }
    ct_note_change(changes, "sp", before->sp, after->sp);
    ct_note_change(changes, "the flags", before->pstate & CONDITION_FLAGS,
                   after->pstate & CONDITION_FLAGS);
}

static void compare(ct_register_changes *changes, const snapshot *before, const snapshot *after) {
    compare_general(changes, &before->registers.user, &after->registers.user);
    ct_note_change(changes, "the thread pointer", before->thread_pointer, after->thread_pointer);
    ct_note_change(changes, "fpsr", before->vectors.fpsr, after->vectors.fpsr);
    ct_note_change(changes, "fpcr", before->vectors.fpcr, after->vectors.fpcr);
    for (size_t i = 0; i < CT_COUNT(before->vectors.vregs); i++)
        if (before->vectors.vregs[i] != after->vectors.vregs[i])
            ct_text_add(&changes->text, "%sv%zu", changes->text.size ? ", " : "", i);
    if (!changes->text.size && ct_scalable_size(&before->scalable) &&
        memcmp(before->scalable.bytes, after->scalable.bytes, sizeof after->scalable.bytes) != 0)
        ct_text_add(&changes->text, "SVE's vectors or predicates");
}

static void inspect(ct_sweep *sweep, const ct_event *event, ct_stop *stop) {
    static snapshot at_fault, at_resume;
    take(event->kind == CT_EVENT_FAULT ? &at_fault : &at_resume, stop);
    if (event->kind != CT_EVENT_FAULT)
        compare(&sweep->changes, &at_fault, &at_resume);
}

void ct_check_registers(ct_trial trial, ct_outcome *outcome) {
    ct_sweep sweep = {.trial = trial, .prepare = prepare, .inspect = inspect};
    ct_encodings_take_all(&sweep);
    ct_sweep_registers(&sweep, outcome);
}
