/* The chaining checks: an action is planted, the subject installs over it, and a fault follows. */
#include "checks/attempts.h"
#include "checks/checks.h"
#include "judge/chaining.h"
#include "observe/planted.h"
#include "observe/tracee.h"

static void judge_by_context(const ct_trial *trial, const ct_event *fault,
                             ct_judgement *judgement) {
    const ct_fault_judge *judge = trial->context;
    (*judge)(&trial->seen, fault, judgement);
}

static void try_with(const ct_case *self, const ct_settings *settings,
                     const struct sigaction *previous, ct_fault_judge judge, ct_outcome *outcome) {
    const ct_trial trial = {.of = self,
                            .settings = settings,
                            .previous = previous,
                            .driver = ct_trial_end_after_one_round,
                            .context = &judge};
    ct_attempt_unclaimed(&trial, judge_by_context, outcome);
}

void ct_check_chain_siginfo(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    try_with(self, settings, &ct_planted_action, ct_judge_chain_siginfo, outcome);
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

void ct_check_keeps_siginfo(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    try_with(self, settings, &ct_default_action, ct_judge_keeps_siginfo, outcome);
}

void ct_check_sent(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const ct_crasher sent = ct_sent_signal(self->signo);
    ct_fault_judge judge = ct_judge_sent;
    const ct_trial trial = {.of = self,
                            .settings = settings,
                            .previous = &ct_default_action,
                            .crasher = &sent,
                            .driver = ct_trial_end_after_one_round,
                            .context = &judge};
    ct_attempt(&trial, judge_by_context, outcome);
}

/* Gives `previous`, which is the trial's, each set of flags in turn. A subject that calls only one
 * form of handler is judged on that one. */
static void try_forms(const ct_trial *trial, struct sigaction *previous, const int *forms,
                      size_t count, ct_attempt_judge judge, ct_outcome *outcome) {
    for (size_t i = 0; i < count; i++) {
        ct_outcome latest = {0};
        previous->sa_flags = forms[i];
        (trial->crasher ? ct_attempt : ct_attempt_unclaimed)(trial, judge, &latest);
        if (!ct_trial_keep(outcome, &latest))
            return;
    }
}

/* The interrupted code blocks one signal, so that its mask too must reach the previous handler. */
static void drive_mask(void *context, const ct_event *event, ct_stop *stop) {
    ct_trial *trial = context;
    const ct_event *first = ct_first_fault(&trial->seen);
    if (first && first->serial == event->serial) {
        uint64_t *interrupted = trial->context;
        *interrupted = ct_stop_get_mask(stop) | ct_signal_bit(SIGURG);
        ct_stop_set_mask(stop, *interrupted);
    }
    ct_trial_end_after_one_round(trial, event, stop);
}

static void judge_mask(const ct_trial *trial, const ct_event *fault, ct_judgement *judgement) {
    uint64_t expected = *(const uint64_t *)trial->context | ct_signal_bit(SIGWINCH);
    if (!(trial->previous->sa_flags & SA_NODEFER))
        expected |= ct_signal_bit(fault->signo);
    ct_judge_chain_mask(&trial->seen, fault, expected, judgement);
}

void ct_check_chain_mask(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    if (ct_trial_sanitizer_wraps_handlers(settings, &outcome->judgement))
        return;
    struct sigaction previous = ct_planted_action;
    sigaddset(&previous.sa_mask, SIGWINCH);
    uint64_t interrupted = 0;
    const ct_trial trial = {.of = self,
                            .settings = settings,
                            .previous = &previous,
                            .driver = drive_mask,
                            .context = &interrupted};
    static const int forms[] = {SA_SIGINFO, SA_SIGINFO | SA_NODEFER, 0, SA_NODEFER};
    try_forms(&trial, &previous, forms, CT_COUNT(forms), judge_mask, outcome);
}

static void drive_resethand(void *context, const ct_event *event, ct_stop *stop) {
    const ct_trial *trial = context;
    const ct_event *call = ct_event_next(&trial->seen, NULL, CT_EVENT_CHAINED);
    if (ct_trial_is_moved_resume(trial, event) ||
        (event->kind == CT_EVENT_CHAINED && call->serial != event->serial))
        ct_stop_finish(stop);
}

void ct_check_chain_resethand(const ct_case *self, const ct_settings *settings,
                              ct_outcome *outcome) {
    if (ct_trial_sanitizer_wraps_handlers(settings, &outcome->judgement))
        return;
    struct sigaction previous = ct_planted_action;
    const ct_crasher sent = ct_sent_signal(self->signo);
    ct_fault_judge judge = ct_judge_chain_resethand;
    /* A trap does not strike again by itself, so the crasher is run twice. abort would kill the
     * second time whatever the subject did. */
    const ct_trial trial = {.of = self,
                            .settings = settings,
                            .previous = &previous,
                            .crasher = self->signo == SIGABRT ? &sent : NULL,
                            .repeats = 1,
                            .driver = drive_resethand,
                            .context = &judge};
    static const int forms[] = {(int)SA_RESETHAND | SA_SIGINFO, (int)SA_RESETHAND};
    try_forms(&trial, &previous, forms, CT_COUNT(forms), judge_by_context, outcome);
}
