/* errno: it is given a value at the fault, and read back as the handler returns. */
#include "checks/signals/checks.h"

#include "base/memory.h"
#include "observe/tracer/control.h"

#include <errno.h>

/* No call sets errno to this. */
enum { MARKER = 0x63740e };

/* A forked child's errno is as far from its thread pointer as ours is from ours. */
static uintptr_t errno_of(const ct_stop *stop) {
    return ct_registers_thread_pointer(&stop->registers) + (uintptr_t)&errno -
           (uintptr_t)__builtin_thread_pointer();
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    ct_errno_measure *measure = self->context;
    if (ct_is_first_faults(stop, event, CT_EVENT_FAULT)) {
        measure->has_returned = false;
        ct_stop_write(stop, errno_of(stop), &measure->before, sizeof measure->before);
    } else if (ct_is_first_faults(stop, event, CT_EVENT_RESUMED)) {
        measure->has_returned =
            ct_memory_read(event->thread, errno_of(stop), &measure->after, sizeof measure->after);
    }
}

/* A handler that logs keeps errno only for as long as its write succeeds. */
static void close_output(const ct_trial *trial) {
    (void)trial;
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
}

void ct_check_errno(ct_trial trial, ct_outcome *outcome) {
    const ct_crasher sent = ct_sent_signal(trial.signo);
    ct_errno_measure measure = {.before = MARKER};
    trial.needs |= CT_NEEDS_OWN_CODE;
    trial.subscribers[0] = (ct_subscriber){.context = &measure, .on_event = on_event};
    trial.claims.measured = &measure;
    if (!ct_try_and_keep(ct_try_each, trial, outcome))
        return;
    trial.set_up = close_output;
    measure.is_output_closed = true;
    if (ct_try_and_keep(ct_try_each, trial, outcome))
        ct_try_also(trial, &sent, outcome);
}
