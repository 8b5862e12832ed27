/* The chaining checks: an action is planted, the subject installs over it, and a fault follows. */
#include "checks/attempts.h"
#include "checks/checks.h"
#include "inspect/runtimes.h"
#include "inspect/signals.h"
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
    ct_attempt_unclaimed(&trial, judge_mask, outcome);
    previous.sa_flags |= SA_NODEFER;
    if (outcome->judgement.verdict == CT_PASS)
        ct_attempt_unclaimed(&trial, judge_mask, outcome);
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
    previous.sa_flags |= (int)SA_RESETHAND;
    const ct_crasher sent = ct_sent_signal(self->signo);
    ct_fault_judge judge = ct_judge_chain_resethand;
    /* A trap does not strike again by itself, so the crasher is run twice. */
    const ct_trial trial = {.of = self,
                            .settings = settings,
                            .previous = &previous,
                            .crasher = &sent,
                            .repeats = 1,
                            .driver = drive_resethand,
                            .context = &judge};
    /* abort would kill the second time whatever the subject did. */
    (self->signo == SIGABRT ? ct_attempt : ct_attempt_unclaimed)(&trial, judge_by_context, outcome);
}

/* Counts the faults that the handler itself takes. */
static void judge_reinstall(const ct_trial *trial, const ct_event *fault, ct_judgement *judgement) {
    bool *crashes_anyway = trial->context;
    const ct_event *crash = ct_crash_of_handler(&trial->seen, fault);
    if (!trial->installs_twice)
        *crashes_anyway = crash != NULL;
    ct_judge_reinstall(*crashes_anyway ? NULL : crash, judgement);
}

void ct_check_reinstall(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const struct sigaction *const actions[] = {&ct_default_action, &ct_planted_action};
    bool crashes_anyway = false;
    ct_trial trial = {.of = self,
                      .settings = settings,
                      .needs_library = true,
                      .driver = ct_trial_end_after_one_round,
                      .context = &crashes_anyway};
    for (size_t i = 0; i < 2 * CT_COUNT(actions); i++) {
        trial.previous = actions[i / 2];
        trial.installs_twice = i % 2;
        ct_attempt_unclaimed(&trial, judge_reinstall, outcome);
        if (outcome->judgement.verdict != CT_PASS)
            break;
    }
    if (outcome->judgement.verdict == CT_FAIL && trial.installs_twice)
        ct_text_add(&outcome->judgement.reason,
                    ". This happens only after a second install, which must not save the "
                    "subject's own handler as the previous one");
}
