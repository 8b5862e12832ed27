#include "checks/trial.h"

#include "base/msan.h"
#include "checks/subject.h"
#include "inspect/signals.h"
#include "judge/explain.h"
#include "judge/rules.h"
#include "observation/annotate.h"
#include "observe/child/child.h"

static bool has_own_handler(const ct_trial *trial) {
    struct sigaction now;
    if (sigaction(trial->of->signo, NULL, &now) != 0)
        return false;
    return now.sa_handler != SIG_DFL && now.sa_handler != SIG_IGN &&
           !(trial->previous && now.sa_handler == trial->previous->sa_handler);
}

static _Noreturn void be_the_child(const ct_trial *trial) {
    if (trial->previous)
        sigaction(trial->of->signo, trial->previous, NULL);
    ct_installer install = ct_subject_load(&trial->settings->subject);
    ct_msan_leave_harness();
    install();
    ct_msan_enter_harness();
    ct_child_facts()->has_handler = has_own_handler(trial);
    ct_child_ready();
    ct_msan_leave_harness();
    if (trial->body)
        trial->body(trial);
    else if (trial->crasher)
        trial->crasher->crash();
    ct_child_return();
}

static bool deserves_backtrace(const ct_event *event) {
    if (event->kind == CT_EVENT_FAULT && event->within)
        return ct_fault_is_bad_jump(event) || ct_fault_is_stack_overflow(event);
    return event->kind == CT_EVENT_STUCK;
}

static void drive(void *context, const ct_event *event, ct_stop *stop) {
    ct_trial *trial = context;
    if (trial->crasher && deserves_backtrace(event))
        ct_stop_take_backtrace(stop);
    if (trial->driver && trial->seen.ready)
        trial->driver(trial, event, stop);
}

void ct_trial_run(ct_trial *trial) {
    const ct_plan plan = {
        .timeout_ms = trial->settings->timeout_ms,
        .needs_tracer = trial->previous || trial->stop_at_ready,
        .stop_at_ready = trial->stop_at_ready,
        .faults_are_permanent = true,
        .cancel_fd = trial->settings->cancel_fd,
        .driver = drive,
        .context = trial,
    };
    if (ct_observe_fork(&plan, &trial->seen))
        be_the_child(trial);
    const char *error = ct_annotate_instructions(&trial->seen);
    if (error)
        ct_observation_fail(&trial->seen, error, 0);
}

void ct_trial_conclude(ct_trial *trial, ct_trial_judge judge, ct_outcome *outcome) {
    judge(trial, &outcome->judgement);
    ct_verdict verdict = outcome->judgement.verdict;
    ct_text_truncate(&outcome->detail, 0);
    if (verdict == CT_FAIL || verdict == CT_ERROR || trial->settings->verbose) {
        /* Names cost more than the run itself, so only now, and the reason gets them too. */
        ct_annotate_places(&trial->seen);
        judge(trial, &outcome->judgement);
        ct_explain(&outcome->detail, &trial->seen);
    }
    if (verdict == CT_FAIL)
        ct_subject_add_replay(&outcome->detail, &trial->settings->subject, trial->of->name);
    ct_outcome_set_events(outcome, &trial->seen);
    ct_observation_free(&trial->seen);
}

bool ct_trial_lacks_handler(const ct_trial *trial, ct_judgement *judgement) {
    if (ct_judge_start(&trial->seen, judgement))
        return true;
    if (!trial->seen.facts.has_handler)
        ct_decide(judgement, CT_SKIP, "the subject has no handler for %s",
                  ct_signal_name(trial->of->signo).text);
    return !trial->seen.facts.has_handler;
}

bool ct_trial_is_moved_resume(const ct_trial *trial, const ct_event *event) {
    const ct_event *fault =
        event->kind == CT_EVENT_RESUMED ? ct_event_by_serial(&trial->seen, event->fault) : NULL;
    return fault && !fault->within && fault->at.pc != event->at.pc;
}
