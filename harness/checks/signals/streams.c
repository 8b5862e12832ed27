/* stderr-broken and stderr-full: at the fault, the parent stops reading stdout and stderr. Copies
 * of those descriptors, and helper processes, lose their reader too. */
#include "checks/signals/hostile.h"

#include "observe/session.h"

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    ct_hostile *hostile = self->context;
    if (event->thread != hostile->scribe.thread || hostile->runs.took_place)
        return;
    hostile->runs.took_place = true;
    int error = ct_capture_abandon(&stop->session->capture, *(const bool *)hostile->variant);
    if (error)
        ct_session_fail(stop->session, "cannot fill the child's pipes", error);
}

/* A program's other threads may be printing all the while, which is not the handler's doing. */
static void spare_bystanders(const ct_subscriber *self, ct_stop *stop) {
    const ct_hostile *hostile = self->context;
    if (stop->thread->signal_due == SIGPIPE && hostile->runs.calm.writes &&
        stop->thread->id != hostile->scribe.thread && !stop->thread->handlers.count)
        stop->thread->signal_due = 0;
}

static void check(ct_trial trial, bool are_full, ct_outcome *outcome) {
    ct_hostile hostile;
    if (!ct_hostile_begin(&hostile, trial, are_full ? CT_CAUSE_STDERR_FULL : CT_CAUSE_STDERR_BROKEN,
                          outcome))
        return;
    hostile.variant = &are_full;
    hostile.calm.is_confirmed = true; /* no text is compared */
    if (hostile.runs.calm.uses_streams)
        ct_hostile_try(&hostile, (ct_subscriber){.on_stop = spare_bystanders, .on_event = on_event},
                       are_full ? "with stdout and stderr full"
                                : "with no reader on stdout and stderr",
                       outcome);
    else
        ct_decide(&outcome->judgement, CT_PASSED, CT_USES_NO_STREAM);
}

void ct_check_stderr_broken(ct_trial trial, ct_outcome *outcome) {
    check(trial, false, outcome);
}

void ct_check_stderr_full(ct_trial trial, ct_outcome *outcome) {
    check(trial, true, outcome);
}
