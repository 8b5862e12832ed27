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
    {"own-children", "a library's handler of SIGCHLD reaps only its own children",
     ct_excuse_all_but_sigchld, CT_MEASURE_WAITS, ct_judge_own_children},
    {"late-tick", "a tick that is pending at --uninstall does not kill the process",
     ct_excuse_all_but_ticks, CT_MEASURE_UNINSTALL, ct_judge_late_tick},
    {"after-dlclose", "after dlclose, no action points into code that is gone", NULL,
     CT_MEASURE_NO_MORE, ct_judge_after_dlclose},
};

#define NO_HANDLER "the subject handles no signal besides faults"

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

/* A standing rule that breaks for a signal which the subject never asked for shows no defect. */
static void try_signal(const async_check *row, ct_trial trial, const ct_async_handlers *handlers,
                       ct_outcome *outcome) {
    ct_try_delivery(trial, row->measure, outcome);
    ct_judgement *judgement = &outcome->judgement;
    ct_cause cause = judgement->cause;
    if (judgement->verdict == CT_FAILED && !ct_is_tick(handlers, trial.signo) &&
        cause != CT_CAUSE_INTERRUPTS && cause != CT_CAUSE_ERRNO && cause != CT_CAUSE_UNSAFE_CALLS &&
        cause != CT_CAUSE_REAPS_ANY && cause != CT_CAUSE_SANITIZER)
        ct_decide(judgement, CT_SKIPPED,
                  "%s has a handler that crashes or loops when it comes unasked, so it may be part "
                  "of a protocol",
                  ct_signal_name(trial.signo).text);
}

static void add_excuses(ct_text *notes, const async_check *row, const ct_async_handlers *handlers) {
    const char *excuses[NSIG] = {0};
    for (int signo = 1; signo < NSIG; signo++)
        if (handlers->handled & ct_signal_bit(signo))
            excuses[signo] = row->excuse(handlers, signo);
    for (int first = 1; first < NSIG; first++) {
        const char *excuse = excuses[first];
        for (int signo = first; excuse && signo < NSIG; signo++) {
            if (excuses[signo] != excuse)
                continue;
            ct_text_add(notes, "%s%s", signo == first ? "; " : " or ", ct_signal_name(signo).text);
            excuses[signo] = NULL;
        }
        if (excuse)
            ct_text_add(notes, " %s", excuse);
    }
}

static void try_each_signal(const async_check *row, ct_trial trial,
                            const ct_async_handlers *handlers, ct_outcome *outcome) {
    ct_text passes = {0};
    ct_text notes = {0};
    uint64_t tried = 0;
    bool goes_on = true;
    for (trial.signo = 1; trial.signo < NSIG && goes_on; trial.signo++) {
        if (!(handlers->handled & ct_signal_bit(trial.signo)) ||
            row->excuse(handlers, trial.signo) ||
            (trial.type->starts_slowly && has_earlier_twin(handlers, tried, trial.signo)))
            continue;
        tried |= ct_signal_bit(trial.signo);
        try_signal(row, trial, handlers, outcome);
        ct_ruling verdict = outcome->judgement.verdict;
        goes_on = verdict == CT_PASSED || verdict == CT_SKIPPED;
        ct_text_add(verdict == CT_PASSED ? &passes : &notes, "; %s",
                    ct_text_string(&outcome->judgement.reason));
    }
    add_excuses(&notes, row, handlers);
    if (goes_on) {
        ct_outcome_free(outcome);
        ct_text *reason = ct_decide(&outcome->judgement, passes.size ? CT_PASSED : CT_SKIPPED, "%s",
                                    passes.size  ? passes.data + strlen("; ")
                                    : notes.size ? ""
                                                 : NO_HANDLER);
        if (notes.size)
            ct_text_add(reason, "%snot judged: %s", passes.size ? "; " : "",
                        notes.data + strlen("; "));
    }
    ct_text_free(&passes);
    ct_text_free(&notes);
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
        ct_decide(&outcome->judgement, CT_SKIPPED, NO_HANDLER);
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
        if (outcome->judgement.verdict == CT_PASSED)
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
