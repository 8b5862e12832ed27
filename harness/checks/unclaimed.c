#include "checks/unclaimed.h"

#include "inspect/signals.h"
#include "judge/promise.h"

/* In the order in which a runtime is least likely to take them for its own. */
static const char *const candidates[] = {
    "float-div",  "float-invalid",  "null-write",      "read-only-write",
    "privileged", "truncated-mmap", "alignment-check", "undefined-instruction",
    "breakpoint", "abort",          "seccomp",
};

typedef struct {
    ct_trial trial; /* first, so that a judge can get from it to the rest */
    ct_fault_judge judge;
} attempt;

static bool was_claimed(const ct_observation *seen) {
    const ct_event *fault = ct_first_fault(seen);
    return fault && ct_fault_was_claimed(seen, fault) &&
           !ct_event_next(seen, fault, CT_EVENT_CHAINED);
}

static void judge_attempt(const ct_trial *trial, ct_judgement *judgement) {
    if (ct_trial_lacks_handler(trial, judgement))
        return;
    const ct_event *fault = ct_judge_promise(&trial->seen, trial->crasher, judgement);
    if (!fault || ct_judge_conduct(&trial->seen, fault, judgement))
        return;
    if (was_claimed(&trial->seen))
        ct_decide(judgement, CT_SKIP,
                  "the subject recovers from every %s that was tried, so it passes none on",
                  ct_signal_name(fault->signo).text);
    else
        ((const attempt *)trial)->judge(&trial->seen, fault, judgement);
}

void ct_try_unclaimed_fault(const ct_trial *model, ct_fault_judge judge, ct_outcome *outcome) {
    for (size_t i = 0; i < CT_COUNT(candidates); i++) {
        attempt next = {*model, judge};
        next.trial.crasher = ct_crasher_find(candidates[i]);
        if (next.trial.crasher->signo != model->of->signo)
            continue;
        ct_trial_run(&next.trial);
        bool try_another = was_claimed(&next.trial.seen) || next.trial.seen.note.obstacle[0];
        ct_trial_conclude(&next.trial, judge_attempt, outcome);
        if (!try_another || outcome->judgement.verdict != CT_SKIP)
            return;
    }
}
