/* AArch64 has no alignment flag, and no divide that faults. All of it is async-signal-safe. */
#include "handlers/processor.h"

bool ct_swap_alignment_check(bool enabled) {
    (void)enabled;
    return false;
}

bool ct_step_over_divide(const siginfo_t *info, void *context) {
    (void)info, (void)context;
    return false;
}
