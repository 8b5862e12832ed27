/* --mode=async: the subject's handlers of the signals that are no faults, one run for each. */
#include "checks/table.h"

#include "checks/async/delivery.h"
#include "checks/async/survey.h"
#include "checks/signals/lifecycle.h"
#include "checks/sigusr2/bodies.h"

typedef struct {
    const char *name;
    const char *summary;
    ct_async_excuse *excuse; /* NULL if no signal is sent */
    ct_async_measure measure;
    ct_judge *judge;
} async_check;

static const async_check checks[] = {
    {"restarts", "a call that SA_RESTART would restart does not fail with EINTR",
     ct_excuse_from_restarts, CT_MEASURE_NO_MORE, ct_judge_async_restarts},
    {"errno", "a handler that returns leaves errno as it was", ct_excuse_from_async,
     CT_MEASURE_ERRNO, ct_judge_async_errno},
    {"safe-calls", "a handler that returns calls only what is async-signal-safe",
     ct_excuse_from_async, CT_MEASURE_CALLS, ct_judge_async_calls},
    {"own-children", "a library leaves the status of the host's children to the host",
     ct_excuse_all_but_sigchld, CT_MEASURE_WAITS, ct_judge_own_children},
    {"late-tick", "a tick that is pending at --uninstall does not kill the process",
     ct_excuse_all_but_ticks, CT_MEASURE_UNINSTALL, ct_judge_late_tick},
    {"after-dlclose", "after dlclose, no action points into code that is gone", NULL,
     CT_MEASURE_NO_MORE, ct_judge_after_dlclose},
};

/* Some runtimes put one action on every signal, and are too slow to start for each. */
static bool has_earlier_twin(const ct_async_handlers *handlers, uint64_t tried, int signo) {
    enum { MOST_TWINS = 6 };
    const ct_action *action = &handlers->actions[signo];
    if (__builtin_popcountll(tried) < MOST_TWINS)
        return false;
    for (int other = 1; other < signo && !ct_is_tick(handlers, signo); other++)
        if ((tried & ct_signal_bit(other)) && handlers->actions[other].handler == action->handler &&
            handlers->actions[other].flags == action->flags)
            return true;
    return false;
}

static void try_each_signal(const async_check *row, ct_trial trial,
                            const ct_async_handlers *handlers, ct_outcome *outcome) {
    ct_async_tally tally = {handlers, .excuse = row->excuse};
    uint64_t tried = 0;
    bool goes_on = true;
    for (trial.signo = 1; trial.signo < NSIG && goes_on; trial.signo++) {
        if (!(handlers->handled & ct_signal_bit(trial.signo)) ||
            row->excuse(handlers, trial.signo) ||
            (trial.type->starts_slowly && has_earlier_twin(handlers, tried, trial.signo)))
            continue;
        tried |= ct_signal_bit(trial.signo);
        ct_try_delivery(trial, row->measure, outcome);
        goes_on = ct_async_tally_add(&tally, trial.signo, &outcome->judgement);
    }
    if (goes_on) {
        ct_outcome_free(outcome);
        ct_async_tally_judge(&tally, &outcome->judgement);
    }
    ct_text_free(&tally.passes);
    ct_text_free(&tally.notes);
}

static void run(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const async_check *row = self->data;
    const ct_trial trial =
        ct_trial_with(settings, (ct_trial){.needs = CT_NEEDS_BARE_SIGNALS,
                                           .install_built_in = ct_usr2_install_on_stdout,
                                           .plan = {.needs_tracer = true, .stop_at_ready = true},
                                           .claims.judge = row->judge});
    ct_async_handlers handlers = {0};
    if (!(ct_async_signal_mask() & ~settings->unhandled)) {
        ct_decide(&outcome->judgement, CT_SKIPPED, CT_NO_ASYNC_HANDLER);
    } else if (row->measure == CT_MEASURE_WAITS && trial.subject->command.words) {
        ct_decide(&outcome->judgement, CT_SKIPPED,
                  "only a library shares its children with a host");
    } else if (row->measure == CT_MEASURE_UNINSTALL &&
               !ct_subject_has_hook(trial.subject, CT_HOOK_UNINSTALL)) {
        ct_decide(&outcome->judgement, CT_SKIPPED, "this needs --uninstall");
    } else if (!row->excuse) {
        ct_check_after_dlclose(trial, outcome);
    } else {
        ct_survey_async(trial, &handlers, outcome);
        if (outcome->judgement.verdict == CT_PASSED &&
            !(row->measure == CT_MEASURE_WAITS &&
              ct_fail_if_children_vanish(&handlers, &outcome->judgement)))
            try_each_signal(row, trial, &handlers, outcome);
    }
}

/* SIGPROF stands for the mode's signals. */
bool ct_cases_add_async(ct_cases *cases) {
    bool added = true;
    for (const async_check *row = checks; row < checks + CT_COUNT(checks); row++)
        added &= ct_cases_add(cases, "async", row->name,
                              (ct_case){NULL, row->summary, run, SIGPROF, .data = row});
    return added;
}
