/* install-race: the signal is sent at each point of the install function, and what comes of it is
 * compared with what does before and after the install. */
#include "checks/signals/checks.h"

#include "base/msan.h"
#include "inspect/signals.h"
#include "judge/describe.h"
#include "observe/child/child.h"
#include "observe/subscribers/subscribers.h"
#include "run/interrupt.h"

#include <crashtest/handlers.h>

#include <unistd.h>

enum { POINT_LIMIT = 20000 };

typedef struct {
    ct_end end;
    size_t chained;
} handling;

typedef struct {
    handling before, after;
} references;

static bool is_same(handling one, handling other) {
    return one.end.how == other.end.how && one.end.value == other.end.value &&
           one.chained == other.chained;
}

static void describe(ct_text *text, const ct_observation *seen, handling what) {
    if (what.chained)
        ct_text_add(text, "the previous handler ran%s and ", what.chained > 1 ? " repeatedly" : "");
    ct_text_add(text, "the child ");
    ct_describe_end(text, seen, what.end);
}

static void judge(const ct_evidence *evidence, ct_judgement *judgement) {
    const references *known = evidence->measured;
    const handling now = {evidence->seen->end, evidence->seen->chained.count};
    if (is_same(now, known->before) || is_same(now, known->after)) {
        ct_judge_nothing_more(evidence, judgement);
        return;
    }
    ct_text *reason = ct_fail(judgement, CT_CAUSE_INSTALL_RACE, "%s", "");
    describe(reason, evidence->seen, now);
    ct_text_add(reason, ", but after the install ");
    describe(reason, evidence->seen, known->after);
}

static bool claim_nothing(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
    return false;
}

static void install_built_in(int signo) {
    int error = signo == SIGFPE ? ct_div_install() : 0;
    error = error ?: ct_chain_install(signo, claim_nothing);
    if (error)
        ct_child_escape(strerror(error));
}

__attribute__((noinline)) static void install(void (*installer)(void), int signo) {
    if (installer)
        installer();
    else
        install_built_in(signo);
    /* No tail call, so that the last point comes after the install. */
    __asm__ volatile("" ::: "memory");
}

/* A library that is loaded in the set-up, and installs its handlers once the child is ready. */
static bool observe(const ct_trial *trial, ct_plan *plan, ct_subscribers *subscribers,
                    ct_observation *seen) {
    static void (*volatile const unspecialised)(void (*)(void), int) = install;
    plan->runs_crashers = true;
    ct_subscribe(subscribers, ct_planted_handler_recorder());
    if (!ct_observe_fork(plan, subscribers, seen))
        return false;
    sigaction(trial->signo, trial->previous, NULL);
    void (*installer)(void) = trial->subject->library ? ct_subject_load(trial->subject) : NULL;
    ct_library_subject.prepare_thread();
    ct_child_ready();
    ct_msan_leave_harness();
    unspecialised(installer, trial->signo);
    if (trial->body)
        trial->body(trial);
    ct_child_return();
}

static const ct_subject_type late_installer = {.observe = observe};

/* A place for the reference's signal, which is then sent in the same way as the others. */
static void after_the_install(const ct_trial *trial) {
    getppid();
    (void)trial;
}

static void try_each_point(ct_trial trial, ct_outcome *outcome) {
    references known = {.before = {{CT_END_RETURNED, 0}, 1}};
    if (trial.previous == &ct_default_action)
        known.before = (handling){{CT_END_KILLED, trial.signo}, 0};
    ct_span span = {trial.signo, (uintptr_t)after_the_install, .limit = POINT_LIMIT};
    ct_trial_result result = {0};
    trial.type = &late_installer;
    trial.body = after_the_install;
    trial.claims = (ct_claims){.judge = ct_judge_nothing_more, .is_control = true};
    ct_interrupt_once(&trial, span, 1, &result);
    if (result.judgement.verdict == CT_PASSED) {
        known.after = (handling){result.seen.end, result.seen.chained.count};
        ct_trial_result_free(&result);
        result = (ct_trial_result){0};
        span.entry = (uintptr_t)install;
        span.is_install = true;
        trial.claims = (ct_claims){.judge = judge, .measured = &known};
        ct_interrupt_everywhere(&trial, span, &result);
    }
    result.judgement.cause =
        result.judgement.verdict == CT_FAILED ? CT_CAUSE_INSTALL_RACE : CT_CAUSE_UNNAMED;
    result.judgement.wider = CT_CAUSE_UNNAMED;
    ct_outcome_take(outcome, &result, trial.names_places);
}

/* The first run is an ordinary one, to find whether the subject can serve and has a handler. */
void ct_check_install_race(ct_trial trial, ct_outcome *outcome) {
    trial.needs |= CT_NEEDS_INSTALLER | CT_NEEDS_BARE_SIGNALS;
    trial.claims.is_control = true;
    trial.until = NULL;
    ct_try_sent(trial, outcome);
    const struct sigaction *const previous[] = {&ct_planted_action, &ct_default_action};
    for (size_t i = 0; i < CT_COUNT(previous) && outcome->judgement.verdict == CT_PASSED; i++) {
        trial.previous = previous[i];
        try_each_point(trial, outcome);
    }
}
