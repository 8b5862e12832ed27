#include "run/case.h"

#include "inspect/signals.h"
#include "judge/explain.h"

#include <stdio.h>

bool ct_cases_add(ct_cases *cases, const char *mode, const char *name, ct_case row) {
    ct_case *added = CT_PUSH(cases);
    if (!added)
        return false;
    *added = row;
    if (asprintf(&added->name, "%s/%s", mode, name) < 0)
        added->name = NULL;
    return added->name != NULL;
}

void ct_cases_free(ct_cases *cases) {
    CT_EACH (item, cases)
        free(item->name);
    free(cases->items);
    *cases = (ct_cases){0};
}

ct_trial ct_trial_with(const ct_settings *settings, ct_trial trial) {
    if (!trial.type) {
        trial.subject = trial.subject ? trial.subject : &settings->subject;
        trial.type = trial.subject->command.words ? &ct_program_subject : &ct_library_subject;
    }
    trial.plan.timeout_ms = trial.plan.timeout_ms ? trial.plan.timeout_ms : settings->timeout_ms;
    trial.plan.cancel_fd = settings->cancel_fd;
    trial.shared = settings->shared;
    trial.names_places |= settings->verbose;
    return trial;
}

bool ct_skip_if_unhandled(const ct_settings *settings, int signo, ct_outcome *outcome) {
    bool is_unhandled = settings->unhandled & ct_signal_bit(signo);
    if (is_unhandled)
        ct_decide(&outcome->judgement, CT_SKIPPED, CT_NO_HANDLER, ct_signal_name(signo).text);
    return is_unhandled;
}

void ct_outcome_take(ct_outcome *outcome, ct_trial_result *result, bool always_explains) {
    ct_ruling verdict = result->judgement.verdict;
    ct_outcome_free(outcome);
    outcome->judgement = result->judgement;
    if (verdict == CT_FAILED || verdict == CT_ERRED || always_explains)
        ct_explain(&outcome->detail, &result->seen);
    ct_outcome_set_events(outcome, &result->seen);
    if (!result->is_shared)
        ct_observation_free(&result->seen);
}

void ct_try(ct_trial trial, ct_outcome *outcome) {
    ct_trial_result result = {0};
    ct_trial_run(&trial, &result);
    ct_outcome_take(outcome, &result, trial.names_places);
}
