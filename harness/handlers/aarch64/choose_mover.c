/* Picks among the movers of movers.S, and recovers from their faults. All of it is
 * async-signal-safe. */
#include "handlers/movers.h"

#include <ucontext.h>

#pragma GCC visibility push(hidden)
ct_mover ct_exact_up_1, ct_exact_up_2, ct_exact_up_4, ct_exact_up_8;
ct_mover ct_exact_down_1, ct_exact_down_2, ct_exact_down_4, ct_exact_down_8;
ct_mover ct_fast_up_1, ct_fast_up_2, ct_fast_up_4, ct_fast_up_8;
ct_mover ct_fast_down_1, ct_fast_down_2, ct_fast_down_4, ct_fast_down_8;
extern const char ct_accesses_start[], ct_accesses_end[], ct_abandon[];
#pragma GCC visibility pop

#define MOVERS(kind)                                                                               \
    {                                                                                              \
        {ct_##kind##_up_1, ct_##kind##_down_1}, {ct_##kind##_up_2, ct_##kind##_down_2},            \
            {ct_##kind##_up_4, ct_##kind##_down_4}, {ct_##kind##_up_8, ct_##kind##_down_8},        \
    }

/* Every AArch64 processor has the same vectors. */
bool ct_force_instruction_set(unsigned rank) {
    return rank == 0;
}

ct_mover *ct_exact_mover(size_t element, ct_direction direction) {
    static ct_mover *const movers[][2] = MOVERS(exact);
    return movers[__builtin_ctzl(element)][direction];
}

ct_mover *ct_fast_mover(size_t element, ct_direction direction) {
    static ct_mover *const movers[][2] = MOVERS(fast);
    return movers[__builtin_ctzl(element)][direction];
}

bool ct_abandon_access(void *context) {
    unsigned long long *pc = &((ucontext_t *)context)->uc_mcontext.pc;
    if (*pc < (uintptr_t)ct_accesses_start || *pc >= (uintptr_t)ct_accesses_end)
        return false;
    *pc = (uintptr_t)ct_abandon;
    return true;
}
