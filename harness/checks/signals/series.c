/* Trying one trial with several faults of its signal. */
#include "checks/signals/checks.h"

#include "inspect/signals.h"
#include "judge/promise.h"
#include "observe/session.h"

/* Within a signal, first those that a runtime is least likely to take for its own. Not
 * alignment-check: its flag stays set in the handler, which then tests only that. */
static const char *const typical[] = {
    "float-div",  "int-div",         "null-write",
    "null-read",  "read-only-write", "undefined-instruction",
    "privileged", "truncated-mmap",  "breakpoint",
    "abort",      "seccomp",
};

const ct_crasher *ct_typical_crasher(int signo, size_t index) {
    static ct_crasher sent[NSIG];
    size_t found = 0;
    for (size_t i = 0; i < CT_COUNT(typical); i++) {
        const ct_crasher *crasher = ct_crasher_find(typical[i]);
        if (crasher->signo == signo && !ct_crasher_obstacle(crasher) && found++ == index)
            return crasher;
    }
    sent[signo] = ct_sent_signal(signo);
    return index == 0 && ct_is_fault_signal(signo) ? &sent[signo] : NULL;
}

ct_crasher ct_sent_signal(int signo) {
    return (ct_crasher){
        .name = "kill", .signo = signo, .code = SI_USER, .pc = CT_PC_IN_LIBC, .stub = ct_stub_kill};
}

ct_trial ct_trial_of(ct_trial trial, const ct_crasher *crasher) {
    trial.crasher = trial.claims.promised = crasher;
    return trial;
}

static bool at_once(const ct_observation *seen, const ct_event *event) {
    (void)seen, (void)event;
    return true;
}

void ct_excuse_wrapped_handlers(ct_trial trial, ct_judgement *judgement) {
    if (judgement->verdict != CT_FAILED)
        return;
    const ct_crasher sent = ct_sent_signal(trial.signo);
    ct_trial_result probe = {0};
    trial = ct_trial_of(trial, &sent);
    trial.needs |= CT_NEEDS_BARE_SIGNALS;
    trial.is_brief = true;
    trial.until = at_once;
    ct_trial_run(&trial, &probe);
    if (strcmp(ct_text_string(&probe.judgement.reason), CT_WRAPPED_HANDLERS) == 0)
        ct_decide(judgement, CT_SKIPPED, CT_WRAPPED_HANDLERS);
    ct_trial_result_free(&probe);
}

static bool keep(ct_outcome *outcome, ct_outcome *latest) {
    ct_ruling verdict = latest->judgement.verdict;
    if (verdict == CT_SKIPPED && outcome->judgement.verdict == CT_PASSED) {
        ct_outcome_free(latest);
    } else {
        ct_outcome_free(outcome);
        *outcome = *latest;
    }
    return verdict == CT_PASSED || verdict == CT_SKIPPED;
}

bool ct_try_and_keep(ct_series *series, ct_trial trial, ct_outcome *outcome) {
    ct_outcome latest = {0};
    series(trial, &latest);
    return keep(outcome, &latest);
}

void ct_try_unclaimed(ct_trial trial, ct_outcome *outcome) {
    ct_try_until_unclaimed(trial, &(const ct_crasher *){NULL}, outcome);
}

void ct_try_until_unclaimed(ct_trial trial, const ct_crasher **tried, ct_outcome *outcome) {
    if (trial.crasher) {
        ct_try(trial, outcome);
        return;
    }
    trial.claims.must_be_unclaimed = true;
    for (size_t i = 0; (*tried = ct_typical_crasher(trial.signo, i)); i++) {
        const ct_trial each = ct_trial_of(trial, *tried);
        ct_trial_result result = {0};
        ct_trial_run(&each, &result);
        bool try_another = ct_is_claimed_by_subject(&result.seen) || result.seen.note.obstacle[0];
        ct_outcome_take(outcome, &result, trial.names_places);
        if (!try_another || outcome->judgement.verdict != CT_SKIPPED)
            return;
    }
}

void ct_try_each(ct_trial trial, ct_outcome *outcome) {
    const ct_crasher *crasher;
    for (size_t i = 0; (crasher = ct_typical_crasher(trial.signo, i)); i++) {
        const ct_trial each = ct_trial_of(trial, crasher);
        ct_trial_result result = {0};
        ct_trial_run(&each, &result);
        bool can_serve = result.seen.facts.has_handler && !ct_was_given_up(&result.seen);
        ct_outcome latest = {0};
        ct_outcome_take(&latest, &result, trial.names_places);
        if (!keep(outcome, &latest) || !can_serve)
            return;
    }
}

void ct_try_sent(ct_trial trial, ct_outcome *outcome) {
    const ct_crasher sent = ct_sent_signal(trial.signo);
    ct_try(ct_trial_of(trial, &sent), outcome);
}

void ct_try_also(ct_trial trial, const ct_crasher *crasher, ct_outcome *outcome) {
    trial.claims.is_control = true;
    ct_outcome latest = {0};
    ct_try(ct_trial_of(trial, crasher), &latest);
    if (latest.judgement.verdict == CT_SKIPPED)
        ct_outcome_free(&latest);
    else
        keep(outcome, &latest);
}

bool ct_is_first_faults(const ct_stop *stop, const ct_event *event, ct_event_kind kind) {
    return event->kind == kind && event->fault == ct_first_fault(stop->session->seen);
}

static bool is_crashers(const ct_event *event, ct_event_kind kind) {
    return event->kind == kind && event->fault->story->is_provoked && !event->fault->within;
}

bool ct_is_moved_resume(const ct_event *event) {
    return is_crashers(event, CT_EVENT_RESUMED) && ct_fault_was_moved(event->fault);
}

bool ct_has_stepped_over(const ct_observation *seen, const ct_event *event) {
    (void)seen;
    return ct_is_moved_resume(event) && event->fault->outcome == CT_NEXT;
}

/* The planted handler mends nothing, so the fault comes again. That one is a new matter; a signal
 * that the subject left pending is not. */
bool ct_after_one_round(const ct_observation *seen, const ct_event *event) {
    bool faults_again = is_crashers(event, CT_EVENT_FAULT) && !ct_is_sent(event->fault->code);
    return ct_is_moved_resume(event) || (seen->chained.count && faults_again) ||
           seen->chained.count > 1;
}
