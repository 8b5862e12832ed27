#include "observe/step.h"

#include "observe/tracee.h"

void ct_step_begin(ct_thread *thread) {
    uint64_t mask = 0;
    ct_tracee_get_mask(thread->id, &mask);
    thread->is_stepping = true;
    thread->step_unblocked_trap = mask & ct_signal_bit(SIGTRAP);
    if (thread->step_unblocked_trap)
        ct_tracee_set_mask(thread->id, mask & ~ct_signal_bit(SIGTRAP));
}

bool ct_step_end(ct_thread *thread) {
    if (!thread->is_stepping)
        return false;
    thread->is_stepping = false;
    uint64_t mask = 0;
    if (thread->step_unblocked_trap && ct_tracee_get_mask(thread->id, &mask))
        ct_tracee_set_mask(thread->id, mask | ct_signal_bit(SIGTRAP));
    return true;
}
