/* reinstall: the same fault after one install and after two, so that only the second is blamed. */
#include "checks/signals/checks.h"

#include "observe/session.h"

enum { EXTRA_ROOM = 64 * 1024 };

/* Recursion that ran off the subject's own alternate stack could overwrite the saved action, and so
 * come to an end that looks right. */
static void guard_the_stack(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    (void)self;
    if (event->kind == CT_EVENT_READY)
        ct_enlarge_altstack(stop, EXTRA_ROOM);
}

static void note_crash(const ct_subscriber *self, ct_session *session) {
    *(bool *)self->context = ct_crash_of_handler(session->seen) != NULL;
}

static void once_then_twice(ct_trial trial, ct_outcome *outcome) {
    bool crashes_anyway = false;
    trial.claims.measured = &crashes_anyway;
    ct_trial once = trial;
    once.subscribers[1] = (ct_subscriber){.context = &crashes_anyway, .on_close = note_crash};
    once.claims.is_control = true;
    ct_try_unclaimed(once, outcome);
    if (outcome->judgement.verdict != CT_PASSED)
        return;
    trial.installs_twice = true;
    ct_try_unclaimed(trial, outcome);
    if (outcome->judgement.verdict == CT_FAILED)
        outcome->judgement.cause = CT_CAUSE_REINSTALL;
}

/* A subject that claims every real fault still passes on a sent signal. */
void ct_check_reinstall(ct_trial trial, ct_outcome *outcome) {
    const ct_crasher sent = ct_sent_signal(trial.signo);
    trial.needs |= CT_NEEDS_INSTALLER;
    trial.plan.stop_at_ready = true;
    trial.subscribers[0] = (ct_subscriber){.on_event = guard_the_stack};
    for (int run = 0; run < 4; run++) {
        trial.previous = run % 2 ? &ct_planted_action : &ct_default_action;
        if (!ct_try_and_keep(once_then_twice, ct_trial_of(trial, run / 2 ? &sent : NULL), outcome))
            return;
    }
}
