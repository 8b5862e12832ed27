/* errno: it is given a value at the fault, and read back as the handler returns. */
#include "checks/signals/checks.h"

#include "base/memory.h"
#include "observe/tracer/control.h"
#include "observe/tracer/detour.h"
#include "run/steering.h"

/* No call sets errno to this. */
enum { MARKER = 0x63740e };

typedef struct {
    ct_errno_measure measure;
    const ct_subject_type *type;
    uintptr_t address;
} errno_check;

/* A handler that logs keeps errno only for as long as its write succeeds. */
static void prepare(errno_check *check, ct_stop *stop) {
    static const char *const names[] = {"__errno_location", NULL};
    uintptr_t function = 0;
    if (!ct_subject_lacks_sanitizer(check->type, stop, "__tsan_init") || /* it restores errno */
        !ct_subject_find(check->type, stop, names, &function) ||
        !ct_subject_call(stop, function, 0, &check->address))
        return;
    for (uint64_t file = STDOUT_FILENO; check->measure.is_output_closed && file <= STDERR_FILENO;
         file++)
        ct_call_kernel(stop, (ct_syscall){SYS_close, {file}}, &(uintptr_t){0});
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    errno_check *check = self->context;
    ct_errno_measure *measure = &check->measure;
    if (event->kind == CT_EVENT_READY) {
        prepare(check, stop);
    } else if (ct_is_first_faults(stop, event, CT_EVENT_FAULT)) {
        measure->has_returned = false;
        ct_stop_write(stop, check->address, &measure->before, sizeof measure->before);
    } else if (ct_is_first_faults(stop, event, CT_EVENT_RESUMED)) {
        measure->has_returned =
            ct_memory_read(event->thread, check->address, &measure->after, sizeof measure->after);
    }
}

void ct_check_errno(ct_trial trial, ct_outcome *outcome) {
    const ct_crasher sent = ct_sent_signal(trial.signo);
    errno_check check = {.measure.before = MARKER, .type = trial.type};
    trial.plan.stop_at_ready = true;
    trial.subscribers[0] = (ct_subscriber){.context = &check, .on_event = on_event};
    trial.claims.measured = &check.measure;
    if (!ct_try_and_keep(ct_try_each, trial, outcome) || !check.address)
        return;
    check.measure.is_output_closed = true;
    if (outcome->judgement.verdict == CT_SKIPPED || ct_try_and_keep(ct_try_each, trial, outcome))
        ct_try_also(trial, &sent, outcome);
}
