/* The chaining checks: an action is planted, the subject installs over it, and a fault follows. */
#include "checks/checks.h"
#include "checks/unclaimed.h"
#include "inspect/signals.h"
#include "observe/planted.h"

/* The planted handler mends nothing, so the fault comes again. That one is a new matter; a signal
 * that the subject left pending is not. */
static void end_after_one_round(void *context, const ct_event *event, ct_stop *stop) {
    const ct_trial *trial = context;
    const ct_event *call = ct_event_next(&trial->seen, NULL, CT_EVENT_CHAINED);
    bool faults_again = event->kind == CT_EVENT_FAULT && !event->within && !ct_is_sent(event->code);
    bool called_again = event->kind == CT_EVENT_CHAINED && call && call->serial != event->serial;
    if (ct_trial_is_moved_resume(trial, event) || (call && faults_again) || called_again)
        ct_stop_finish(stop);
}

static void try_with(const ct_case *self, const ct_settings *settings,
                     const struct sigaction *previous, ct_fault_judge judge, ct_outcome *outcome) {
    const ct_trial trial = {
        .of = self, .settings = settings, .previous = previous, .driver = end_after_one_round};
    ct_try_unclaimed_fault(&trial, judge, outcome);
}

void ct_check_chain_siginfo(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const struct sigaction previous = {.sa_sigaction = ct_planted_handler, .sa_flags = SA_SIGINFO};
    try_with(self, settings, &previous, ct_judge_chain_siginfo, outcome);
}

void ct_check_chain_plain(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const struct sigaction previous = {.sa_sigaction = ct_planted_handler};
    try_with(self, settings, &previous, ct_judge_chain_plain, outcome);
}

/* The kernel keeps SA_SIGINFO beside SIG_DFL and SIG_IGN, as after a one-shot handler has fired,
 * and a subject that looks at the flag first then calls address 0 or 1. */
static void try_both_forms(const ct_case *self, const ct_settings *settings, sighandler_t action,
                           ct_fault_judge judge, ct_outcome *outcome) {
    struct sigaction previous = {.sa_handler = action};
    try_with(self, settings, &previous, judge, outcome);
    if (outcome->judgement.verdict != CT_PASS)
        return;
    previous.sa_flags = SA_SIGINFO;
    try_with(self, settings, &previous, judge, outcome);
    if (outcome->judgement.verdict == CT_FAIL)
        ct_text_add(&outcome->judgement.reason, " (only when SA_SIGINFO is set beside it)");
}

void ct_check_chain_default(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    try_both_forms(self, settings, SIG_DFL, ct_judge_chain_default, outcome);
}

void ct_check_chain_ignore(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    try_both_forms(self, settings, SIG_IGN, ct_judge_chain_ignore, outcome);
}
