/* sigfpe/registers: a skipped divide changes only its results and the arithmetic flags. */
#include "checks/signals/checks.h"
#include "checks/signals/x86_64/arena.h"
#include "checks/signals/x86_64/wide_state.h"

#include <elf.h>

enum {
    ARITHMETIC_FLAGS = 0x8d5, /* CF, PF, AF, ZF, SF and OF */
    DIRECTION_FLAG = 0x400,
    RESUME_FLAG = 0x10000, /* the processor sets it on a fault */
    VECTOR_WORDS = 4,
};

typedef struct {
    ct_registers registers;
    ct_vector_registers vectors;
    ct_wide_state wide;
} snapshot;

/* Every other divide starts far from the defaults, so that resetting a field shows too. No flag is
 * raised for an exception that is unmasked. */
static void prepare_float_control(ct_vector_registers *vectors, bool unusual) {
    vectors->mxcsr = unusual ? 0xfb24 : 0x1f80; /* flushes, rounds to zero, traps on two kinds */
    vectors->cwd = unusual ? 0x0e76 : 0x037f;   /* double precision, and likewise */
    vectors->swd = unusual ? 0x0024 : 0;
    vectors->ftw = unusual ? 0xff : 0;
}

/* The last six bytes of each x87 register's slot are padding. */
static void prepare_x87_stack(ct_vector_registers *vectors) {
    for (unsigned i = 0; i < CT_COUNT(vectors->st_space); i += VECTOR_WORDS) {
        vectors->st_space[i] = vectors->st_space[i + 1] = 0x01010101U * (0x81 + i);
        vectors->st_space[i + 2] = 0x4001;
    }
}

static void prepare(ct_sweep *sweep, ct_registers *registers, ct_stop *stop) {
    for (int number = 0; number < 16; number++)
        *ct_general_register(registers, number) =
            0x0101010101010101ULL * (0x10U + (unsigned)number);
    if (sweep->tried % 2)
        registers->eflags |= DIRECTION_FLAG;
    ct_vector_registers vectors;
    ct_ptrace_get_register_set(stop->thread->id, NT_PRFPREG, &vectors, sizeof vectors);
    for (unsigned i = 0; i < CT_COUNT(vectors.xmm_space); i++)
        vectors.xmm_space[i] = 0x01010101U * (0x40 + i);
    prepare_x87_stack(&vectors);
    prepare_float_control(&vectors, sweep->tried % 2);
    ct_stop_check(
        stop, ct_ptrace_set_register_set(stop->thread->id, NT_PRFPREG, &vectors, sizeof vectors),
        "cannot set the vector registers");
    ct_wide_state_fill(stop);
}

static void compare_general(ct_register_changes *changes, const ct_encoding *encoding,
                            ct_registers *before, ct_registers *after) {
    static const char *const names[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                        "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};
    /* A byte divide puts both its results in ax. */
    bool writes_rdx = encoding->bytes[encoding->prefix_count] == CT_DIVIDE_WIDE;
    for (int number = 0; number < 16; number++)
        if (number != CT_RAX && !(number == CT_RDX && writes_rdx))
            ct_note_change(changes, names[number], *ct_general_register(before, number),
                           *ct_general_register(after, number));
    const unsigned long long kept = ~(unsigned long long)(ARITHMETIC_FLAGS | RESUME_FLAG);
    ct_note_change(changes, "the other flags", before->eflags & kept, after->eflags & kept);
    ct_note_change(changes, "the fs base", before->fs_base, after->fs_base);
    ct_note_change(changes, "the gs base", before->gs_base, after->gs_base);
}

static void compare_bank(ct_text *changes, const char *name, const unsigned *before,
                         const unsigned *after, size_t words) {
    for (size_t i = 0; i < words; i += VECTOR_WORDS)
        if (memcmp(before + i, after + i, VECTOR_WORDS * sizeof *before) != 0)
            ct_text_add(changes, "%s%s%zu", changes->size ? ", " : "", name, i / VECTOR_WORDS);
}

static void compare_vectors(ct_register_changes *changes, const ct_vector_registers *before,
                            const ct_vector_registers *after) {
    ct_note_change(changes, "mxcsr", before->mxcsr, after->mxcsr);
    ct_note_change(changes, "the x87 control word", before->cwd, after->cwd);
    ct_note_change(changes, "the x87 status word", before->swd, after->swd);
    ct_note_change(changes, "the x87 tag word", before->ftw, after->ftw);
    compare_bank(&changes->text, "st", before->st_space, after->st_space,
                 CT_COUNT(before->st_space));
    compare_bank(&changes->text, "xmm", before->xmm_space, after->xmm_space,
                 CT_COUNT(before->xmm_space));
}

static void inspect(ct_sweep *sweep, const ct_event *event, ct_stop *stop) {
    snapshot *at_fault = sweep->context;
    snapshot now = {.registers = stop->registers};
    ct_ptrace_get_register_set(stop->thread->id, NT_PRFPREG, &now.vectors, sizeof now.vectors);
    ct_wide_state_read(&now.wide, stop);
    if (event->kind == CT_EVENT_FAULT) {
        *at_fault = now;
    } else {
        compare_general(&sweep->changes, &sweep->encodings[sweep->tried], &at_fault->registers,
                        &now.registers);
        compare_vectors(&sweep->changes, &at_fault->vectors, &now.vectors);
        ct_wide_state_compare(&sweep->changes.text, &at_fault->wide, &now.wide);
    }
}

void ct_check_registers(ct_trial trial, ct_outcome *outcome) {
    ct_encoding encodings[] = {
        ct_encoding_make("", CT_DIVIDE_WIDE, 0xf9, 0),        /* idiv ecx */
        ct_encoding_make("", CT_DIVIDE_WIDE, 0xf6, 0),        /* div esi */
        ct_encoding_make("\x48", CT_DIVIDE_WIDE, 0xfb, 0),    /* idiv rbx */
        ct_encoding_make("\x49", CT_DIVIDE_WIDE, 0xf0, 0),    /* div r8 */
        ct_encoding_make("\x66", CT_DIVIDE_WIDE, 0xf7, 0),    /* div di */
        ct_encoding_make("", CT_DIVIDE_WIDE, 0x39, 0),        /* idiv dword [rcx] */
        ct_encoding_make("", CT_DIVIDE_WIDE, 0x7d, 0),        /* idiv dword [rbp - 4] */
        ct_encoding_make("\x48", CT_DIVIDE_WIDE, 0x74, 0x71), /* div qword [rcx + rsi * 2 - 4] */
        ct_encoding_make("", CT_DIVIDE_BYTE, 0xf1, 0),        /* div cl */
        ct_encoding_make("", CT_DIVIDE_BYTE, 0x3e, 0),        /* idiv byte [rsi] */
    };
    snapshot at_fault;
    ct_sweep sweep = {.trial = trial,
                      .encodings = encodings,
                      .count = CT_COUNT(encodings),
                      .common = CT_COUNT(encodings),
                      .prepare = prepare,
                      .inspect = inspect,
                      .context = &at_fault};
    ct_sweep_registers(&sweep, outcome);
}
