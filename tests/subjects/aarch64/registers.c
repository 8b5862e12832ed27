/* Subjects that step over a trap rightly, and change something else too. */
#include "subjects/aarch64/traps.h"

#define CHANGES(name, change)                                                                      \
    static void step_##name(const delivery *signal) {                                              \
        mcontext_t *saved = &signal->context->uc_mcontext;                                         \
        (void)saved, (change);                                                                     \
        right_step(signal);                                                                        \
    }                                                                                              \
    STEPS_OVER_TRAPS(name, step_##name)

#define VECTORS ((struct fpsimd_context *)saved->__reserved)

static void move_thread_pointer(void) {
    __asm__ volatile("mrs x9, tpidr_el0; add x9, x9, 16; msr tpidr_el0, x9" : : : "x9");
}

/* With long vectors, the record goes on past the context. */
static void flip_a_predicate(mcontext_t *saved) {
    for (struct _aarch64_ctx *record = (void *)saved->__reserved; record->magic;) {
        const struct sve_context *sve = (const void *)record;
        if (record->magic == SVE_MAGIC && record->size > sizeof *sve)
            ((char *)record)[SVE_SIG_PREGS_OFFSET(sve->vl / 16U)] ^= 1;
        record = record->magic == EXTRA_MAGIC ? (void *)((struct extra_context *)record)->datap
                                              : (void *)((char *)record + record->size);
    }
}

CHANGES(zeroes_x0, saved->regs[0] = 0)
CHANGES(zeroes_x7, saved->regs[7] = 0)
CHANGES(sets_x7_to_one, saved->regs[7] = 1)
CHANGES(truncates_x30, saved->regs[30] &= 0xffffffff)
CHANGES(moves_sp, saved->sp += 16)
CHANGES(sets_carry, saved->pstate |= 1 << 29)
CHANGES(clears_flags, saved->pstate &= 0x0fffffff)
CHANGES(moves_thread_pointer, move_thread_pointer())
CHANGES(truncates_v31, VECTORS->vregs[31] &= UINT64_MAX)
CHANGES(resets_fpcr, VECTORS->fpcr = 0)
CHANGES(clears_fpsr, VECTORS->fpsr = 0)
CHANGES(flips_a_predicate, flip_a_predicate(saved))
