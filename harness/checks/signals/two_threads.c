/* two-threads: a second thread is started, and both are stepped through their handlers. */
#include "checks/signals/checks.h"

#include "observe/subscribers/subscribers.h"
#include "run/steering.h"

typedef struct {
    const ct_subject_type *type;
    const ct_crasher *crasher;
} pair;

/* Another instruction, so that any state that the two handlers share is wrong for one. */
static const char *counterpart(const ct_crasher *crasher) {
    return crasher->twin_stub ?: crasher->stub;
}

static void crash_on_two_threads(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    static const char *const names[] = {"pthread_create", "pthread_join", NULL};
    const pair *both = self->context;
    const ct_crasher *crasher = both->crasher;
    uintptr_t functions[2];
    uintptr_t other = 0;
    if (event->kind == CT_EVENT_READY && ct_subject_find(both->type, stop, names, functions) &&
        ct_subject_start_thread(both->type, stop, functions[0], counterpart(crasher),
                                crasher->signo, &other))
        ct_subject_send(stop, both->type->locate(stop, crasher->stub), (uint64_t)crasher->signo,
                        functions[1], other);
}

void ct_check_two_threads(ct_trial trial, ct_outcome *outcome) {
    /* In instructions: level, and with the second arriving in the midst of the first. */
    static const int head_starts[] = {0, 12, 50, 200};
    enum { KINDS_OF_FAULT = 2 };
    pair both = {trial.type, NULL};
    /* With two, one may end the process while the other is about to report a sanitizer's finding.
     */
    ct_try_also(trial, ct_typical_crasher(trial.signo, 0), outcome);
    if (outcome->judgement.verdict == CT_FAILED || outcome->judgement.verdict == CT_ERRED)
        return;
    ct_outcome_free(outcome);
    /* The threads would fall out of step in a wrapper, before the subject's handler begins. */
    trial.needs |= CT_NEEDS_BARE_SIGNALS;
    trial.until = NULL;
    trial.subscribers[0] = (ct_subscriber){.context = &both, .on_event = crash_on_two_threads};
    trial.claims.circumstance = CT_CAUSE_TWO_THREADS;
    for (size_t run = 0; run < KINDS_OF_FAULT * CT_COUNT(head_starts); run++) {
        if (!(both.crasher = ct_typical_crasher(trial.signo, run / CT_COUNT(head_starts))))
            return;
        ct_crasher stimulus = *both.crasher;
        trial.subscribers[1] = ct_lockstep(&head_starts[run % CT_COUNT(head_starts)]);
        if (!ct_try_and_keep(ct_try, ct_trial_steered(trial, &stimulus), outcome) ||
            outcome->judgement.verdict == CT_SKIPPED)
            return;
    }
}
