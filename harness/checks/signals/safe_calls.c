/* safe-calls: breakpoints on the unsafe functions show which of them a handler reaches. */
#include "checks/signals/checks.h"

#include "checks/signals/unsafe.h"
#include "observe/places.h"
#include "observe/subscribers/watch.h"

typedef struct {
    const ct_subject_type *type;
    ct_watch watch;
} unsafe_calls;

/* A subject's own faults, from its start on, take the paths that recover. Its modules may have
 * changed since, so the functions are looked up again for the check's fault. */
static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    unsafe_calls *calls = self->context;
    const ct_observation *seen = stop->session->seen;
    bool *is_resolved = self->state;
    bool is_own = event->kind == CT_EVENT_FAULT && !seen->first_story &&
                  event->signo == calls->watch.audited_signal &&
                  (!*is_resolved || calls->watch.process != event->process);
    if (is_own || (ct_is_first_faults(stop, event, CT_EVENT_FAULT) && seen->facts.has_handler)) {
        calls->watch.functions.count *= *is_resolved && calls->watch.process == event->process;
        *is_resolved = true;
        ct_watch_unsafe_functions(&calls->watch, calls->type, stop);
    } else if (event->kind == CT_EVENT_CALL && !seen->backtraces.count) {
        ct_stop_take_backtrace(stop);
    }
}

static bool is_clean(const ct_outcome *outcome) {
    return !ct_verdict_is_worse(outcome->judgement.verdict, CT_SKIPPED);
}

void ct_check_safe_calls(ct_trial trial, ct_outcome *outcome) {
    const ct_crasher sent = ct_sent_signal(trial.signo);
    unsafe_calls calls = {trial.type,
                          .watch = {.only_first_story = true, .audited_signal = trial.signo}};
    trial.subscribers[0] = (ct_subscriber){&calls, sizeof(bool), .on_event = on_event};
    trial.subscribers[1] = ct_call_watcher(&calls.watch);
    trial.claims.measured = &calls.watch.functions.count;
    ct_try_each(trial, outcome);
    /* With nothing watched there is no handler, or no way to see its calls. */
    if (is_clean(outcome) && calls.watch.functions.count) {
        ct_try_also(trial, &sent, outcome);
        if (is_clean(outcome) && trial.signo == SIGSEGV)
            ct_try_also(trial, ct_crasher_find("stack-overflow"), outcome);
        trial.previous = &ct_planted_action;
        if (is_clean(outcome))
            ct_try_each(trial, outcome);
    }
    free(calls.watch.functions.items);
}
