/* The chaining checks that try more than one form of the previous action. */
#include "checks/signals/checks.h"

#include "inspect/signals.h"
#include "observe/tracer/control.h"

/* The kernel keeps SA_SIGINFO beside SIG_DFL and SIG_IGN, as after a one-shot handler has fired,
 * and a subject that looks at the flag first then calls address 0 or 1. */
void ct_check_default_and_ignore(ct_trial trial, ct_outcome *outcome) {
    if (trial.previous->sa_handler == SIG_IGN)
        trial.claims.circumstance = CT_CAUSE_UNDER_SIG_IGN;
    ct_try_unclaimed(trial, outcome);
    if (outcome->judgement.verdict != CT_PASSED)
        return;
    const struct sigaction flagged = {.sa_handler = trial.previous->sa_handler,
                                      .sa_flags = SA_SIGINFO};
    trial.previous = &flagged;
    ct_try_unclaimed(trial, outcome);
    /* A sanitizer's sigaction may itself take such an action for a handler. */
    ct_excuse_wrapped_handlers(trial, &outcome->judgement);
    if (outcome->judgement.verdict == CT_FAILED) {
        ct_text_add(&outcome->judgement.reason, " (only when SA_SIGINFO is set beside it)");
        outcome->judgement.cause = CT_CAUSE_FLAGS_FIRST;
        outcome->judgement.wider = CT_CAUSE_UNNAMED;
    }
}

/* Gives the previous action each set of flags in turn. A subject that calls only one form of
 * handler is judged on that one. */
static void try_forms(ct_trial trial, struct sigaction *previous, const int *forms, size_t count,
                      ct_outcome *outcome) {
    trial.needs |= CT_NEEDS_BARE_SIGNALS;
    trial.previous = previous;
    for (size_t i = 0; i < count; i++) {
        if ((forms[i] & SA_NODEFER) && outcome->judgement.verdict == CT_SKIPPED)
            continue;
        previous->sa_flags = forms[i];
        if (!ct_try_and_keep(ct_try_unclaimed, trial, outcome))
            return;
    }
}

typedef struct {
    struct sigaction previous;
    uint64_t expected;
} mask_check;

/* The interrupted code blocks one signal, so that its mask too must reach the previous handler. */
static void block_one_more(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    mask_check *check = self->context;
    if (!ct_is_first_faults(stop, event, CT_EVENT_FAULT))
        return;
    uint64_t interrupted = ct_ptrace_mask(event->thread) | ct_signal_bit(SIGURG);
    ct_stop_check(stop, ct_ptrace_set_mask(event->thread, interrupted),
                  "cannot set the signal mask");
    check->expected = interrupted | ct_signal_bit(SIGWINCH) |
                      (check->previous.sa_flags & SA_NODEFER ? 0 : ct_signal_bit(event->signo));
}

void ct_check_chain_mask(ct_trial trial, ct_outcome *outcome) {
    static const int forms[] = {SA_SIGINFO, SA_SIGINFO | SA_NODEFER, 0, SA_NODEFER};
    mask_check check = {.previous = *trial.previous};
    sigaddset(&check.previous.sa_mask, SIGWINCH);
    trial.subscribers[0] = (ct_subscriber){.context = &check, .on_event = block_one_more};
    trial.claims.measured = &check.expected;
    try_forms(trial, &check.previous, forms, CT_COUNT(forms), outcome);
}

static bool after_second_call(const ct_observation *seen, const ct_event *event) {
    return ct_is_moved_resume(event) || seen->chained.count > 1;
}

/* A trap does not strike again by itself, so the crasher is run twice. abort would kill the second
 * time whatever the subject did. */
void ct_check_chain_resethand(ct_trial trial, ct_outcome *outcome) {
    static const int forms[] = {(int)SA_RESETHAND | SA_SIGINFO, (int)SA_RESETHAND};
    struct sigaction previous = *trial.previous;
    const ct_crasher sent = ct_sent_signal(trial.signo);
    trial.repeats = 1;
    trial.until = after_second_call;
    try_forms(ct_trial_of(trial, trial.signo == SIGABRT ? &sent : NULL), &previous, forms,
              CT_COUNT(forms), outcome);
}
