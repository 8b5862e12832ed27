#include "checks/attempts.h"

#include "inspect/signals.h"
#include "judge/promise.h"

/* Within a signal, first those that a runtime is least likely to take for its own. Not
 * alignment-check: its flag stays set in the handler, which then tests only that. */
static const char *const typical[] = {
    "float-div",
    "int-div",
    "null-write",
    "null-read",
    "read-only-write",
    "privileged",
    "truncated-mmap",
    "breakpoint",
    "abort",
    "seccomp",
    "undefined-instruction",
};

const ct_crasher *ct_typical_crasher(int signo, size_t index) {
    for (size_t i = 0; i < CT_COUNT(typical); i++)
        if (ct_crasher_find(typical[i])->signo == signo && index-- == 0)
            return ct_crasher_find(typical[i]);
    return NULL;
}

ct_crasher ct_sent_signal(int signo) {
    return (ct_crasher){
        .name = "kill", .signo = signo, .code = SI_USER, .pc = CT_PC_IN_LIBC, .stub = ct_stub_kill};
}

typedef struct {
    ct_trial trial; /* first, so that a judge can get from it to the rest */
    ct_attempt_judge judge;
    enum { ANY, UNCLAIMED, WELL_HANDLED } wants;
} attempt;

static bool was_claimed(const ct_observation *seen) {
    const ct_event *fault = ct_first_fault(seen);
    return fault && ct_fault_was_claimed(seen, fault) &&
           !ct_event_next(seen, fault, CT_EVENT_CHAINED);
}

static void judge_attempt(const ct_trial *trial, ct_judgement *judgement) {
    const attempt *self = (const attempt *)trial;
    if (ct_trial_lacks_handler(trial, judgement))
        return;
    const ct_event *fault = ct_judge_promise(&trial->seen, trial->crasher, judgement);
    if (!fault)
        return;
    if (ct_judge_conduct(&trial->seen, fault, judgement))
        judgement->verdict = self->wants == WELL_HANDLED ? CT_SKIP : judgement->verdict;
    else if (self->wants == UNCLAIMED && was_claimed(&trial->seen))
        ct_decide(judgement, CT_SKIP,
                  "the subject recovers from every %s that was tried, so it passes none on",
                  ct_signal_name(fault->signo).text);
    else
        self->judge(trial, fault, judgement);
}

void ct_attempt(const ct_trial *model, ct_attempt_judge judge, ct_outcome *outcome) {
    attempt only = {*model, judge, ANY};
    ct_trial_run(&only.trial);
    ct_trial_conclude(&only.trial, judge_attempt, outcome);
}

void ct_attempt_unclaimed(const ct_trial *model, ct_attempt_judge judge, ct_outcome *outcome) {
    attempt next = {*model, judge, UNCLAIMED};
    for (size_t i = 0; (next.trial.crasher = ct_typical_crasher(model->of->signo, i)); i++) {
        ct_trial_run(&next.trial);
        bool try_another = was_claimed(&next.trial.seen) || next.trial.seen.note.obstacle[0];
        ct_trial_conclude(&next.trial, judge_attempt, outcome);
        if (!try_another || outcome->judgement.verdict != CT_SKIP)
            return;
    }
}

bool ct_attempt_each(const ct_trial *model, ct_attempt_judge judge, ct_outcome *outcome) {
    attempt next = {*model, judge, ANY};
    for (size_t i = 0; (next.trial.crasher = ct_typical_crasher(model->of->signo, i)); i++) {
        ct_outcome latest = {0};
        ct_trial_run(&next.trial);
        bool has_handler = next.trial.seen.facts.has_handler;
        ct_trial_conclude(&next.trial, judge_attempt, &latest);
        if (!ct_trial_keep(outcome, &latest) || !has_handler)
            return false;
    }
    return true;
}

bool ct_attempt_also(const ct_trial *model, const ct_crasher *crasher, ct_attempt_judge judge,
                     ct_outcome *outcome) {
    attempt extra = {*model, judge, WELL_HANDLED};
    extra.trial.crasher = crasher;
    ct_outcome latest = {0};
    ct_trial_run(&extra.trial);
    ct_trial_conclude(&extra.trial, judge_attempt, &latest);
    if (latest.judgement.verdict != CT_SKIP)
        return ct_trial_keep(outcome, &latest);
    ct_outcome_free(&latest);
    return true;
}
