#include "checks/trial.h"

#include "base/msan.h"
#include "checks/subject.h"
#include "checks/thread_locals.h"
#include "inspect/sanitizers/runtimes.h"
#include "inspect/signals.h"
#include "judge/explain.h"
#include "judge/rules.h"
#include "observation/annotate.h"
#include "observe/child/child.h"
#include "observe/planted.h"

const struct sigaction ct_default_action = {.sa_handler = SIG_DFL};
const struct sigaction ct_planted_action = {.sa_sigaction = ct_planted_handler,
                                            .sa_flags = SA_SIGINFO};

static bool has_own_handler(const ct_trial *trial) {
    struct sigaction now;
    return sigaction(trial->of->signo, NULL, &now) == 0 && now.sa_handler != SIG_DFL &&
           now.sa_handler != SIG_IGN && now.sa_sigaction != ct_planted_handler;
}

CT_NO_SANITIZE void ct_trial_call_stub(const ct_crasher *crasher) {
    ((void (*)(int))(uintptr_t)crasher->stub)(crasher->signo);
}

static void crash(const ct_trial *trial) {
    for (unsigned run = 0; run <= trial->repeats; run++) {
        if (trial->crasher->crash)
            trial->crasher->crash();
        else
            ct_trial_call_stub(trial->crasher);
        ct_child_facts()->survived++;
    }
}

static _Noreturn void be_the_child(const ct_trial *trial) {
    if (trial->previous)
        sigaction(trial->of->signo, trial->previous, NULL);
    ct_installer install = ct_subject_load(&trial->settings->subject);
    ct_msan_leave_harness();
    install();
    if (trial->installs_twice)
        install();
    ct_msan_enter_harness();
    if (trial->settings->subject.library)
        ct_allocate_thread_locals();
    ct_child_facts()->has_handler = has_own_handler(trial);
    if (trial->after_install)
        trial->after_install(trial);
    ct_child_ready();
    ct_msan_leave_harness();
    if (trial->body)
        trial->body(trial);
    else if (trial->crasher)
        crash(trial);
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

/* Why the trial cannot be made on its subject, or NULL. */
static const char *obstacle(const ct_trial *trial) {
    if (!trial->settings->subject.command.words)
        return NULL;
    if (trial->needs_library || trial->installs_twice || trial->stop_at_ready ||
        trial->after_install || trial->body)
        return "this check runs code of its own beside the subject, so it needs --handler";
    return trial->crasher->stub ? NULL : "this crasher cannot be injected into a program";
}

void ct_trial_run(ct_trial *trial) {
    const ct_subject *subject = &trial->settings->subject;
    const ct_injection injection = {.ready = subject->ready,
                                    .crasher = trial->crasher,
                                    .repeats = trial->repeats,
                                    .previous = trial->previous};
    bool is_program = subject->command.words;
    const ct_plan plan = {
        .timeout_ms = trial->settings->timeout_ms,
        .needs_tracer =
            is_program || trial->previous || trial->stop_at_ready || trial->follows_actions,
        .stop_at_ready = trial->stop_at_ready,
        .faults_are_permanent = true,
        .cancel_fd = trial->settings->cancel_fd,
        .follows_actions = trial->follows_actions,
        .is_program = is_program,
        .injection = &injection,
        .driver = drive,
        .context = trial,
    };
    if (obstacle(trial))
        return;
    if (is_program)
        ct_command_observe(&subject->command, &plan, NULL, &trial->seen);
    else if (ct_observe_fork(&plan, &trial->seen))
        be_the_child(trial);
    const char *error = ct_annotate_instructions(&trial->seen);
    if (error)
        ct_observation_fail(&trial->seen, error, 0);
}

void ct_trial_conclude(ct_trial *trial, ct_trial_judge judge, ct_outcome *outcome) {
    if (obstacle(trial)) {
        ct_decide(&outcome->judgement, CT_SKIP, "%s", obstacle(trial));
        return;
    }
    judge(trial, &outcome->judgement);
    ct_verdict verdict = outcome->judgement.verdict;
    ct_text_truncate(&outcome->detail, 0);
    if (verdict == CT_FAIL || verdict == CT_ERROR || trial->settings->verbose) {
        /* Names cost more than the run itself, so only now, and the reason gets them too. */
        ct_annotate_places(&trial->seen);
        judge(trial, &outcome->judgement);
        ct_explain(&outcome->detail, &trial->seen);
    }
    ct_outcome_set_events(outcome, &trial->seen);
    ct_observation_free(&trial->seen);
}

bool ct_trial_keep(ct_outcome *outcome, ct_outcome *latest) {
    ct_verdict verdict = latest->judgement.verdict;
    if (verdict == CT_SKIP && outcome->judgement.verdict == CT_PASS) {
        ct_outcome_free(latest);
    } else {
        ct_outcome_free(outcome);
        *outcome = *latest;
    }
    return verdict == CT_PASS || verdict == CT_SKIP;
}

bool ct_trial_lacks_handler(const ct_trial *trial, ct_judgement *judgement) {
    if (ct_judge_start(&trial->seen, judgement))
        return true;
    if (!trial->seen.facts.has_handler)
        ct_decide(judgement, CT_SKIP, "the subject has no handler for %s",
                  ct_signal_name(trial->of->signo).text);
    return !trial->seen.facts.has_handler;
}

bool ct_trial_sanitizer_wraps_handlers(const ct_settings *settings, ct_judgement *judgement) {
    bool wraps = !settings->subject.command.words &&
                 (ct_linked_runtimes()->tools & (CT_TOOL_TSAN | CT_TOOL_MSAN));
    if (wraps)
        ct_decide(judgement, CT_SKIP, "this build's sanitizer stands between kernel and handlers");
    return wraps;
}

/* A program may be taking harmless faults of its own meanwhile. */
static bool is_crashers(const ct_trial *trial, const ct_event *fault) {
    const ct_event *first = ct_first_fault(&trial->seen);
    return fault && first && !fault->within && fault->serial >= first->serial &&
           (!trial->seen.is_program || fault->thread == first->thread);
}

bool ct_trial_is_moved_resume(const ct_trial *trial, const ct_event *event) {
    const ct_event *fault =
        event->kind == CT_EVENT_RESUMED ? ct_event_by_serial(&trial->seen, event->fault) : NULL;
    return fault && is_crashers(trial, fault) && fault->at.pc != event->at.pc;
}

bool ct_trial_is_wild_resume(const ct_trial *trial, const ct_event *event) {
    if (!ct_trial_is_moved_resume(trial, event))
        return false;
    ct_event fault = *ct_event_by_serial(&trial->seen, event->fault);
    ct_instruction_decode(fault.bytes, fault.byte_count, &fault.instruction);
    return event->at.pc != ct_fault_next_pc(&fault);
}

/* The planted handler mends nothing, so the fault comes again. That one is a new matter; a signal
 * that the subject left pending is not. */
void ct_trial_end_after_one_round(void *context, const ct_event *event, ct_stop *stop) {
    const ct_trial *trial = context;
    const ct_event *first = ct_first_fault(&trial->seen);
    const ct_event *call = first ? ct_event_next(&trial->seen, first, CT_EVENT_CHAINED) : NULL;
    bool faults_again =
        event->kind == CT_EVENT_FAULT && is_crashers(trial, event) && !ct_is_sent(event->code);
    bool called_again = event->kind == CT_EVENT_CHAINED && call && call->serial != event->serial;
    if (ct_trial_is_moved_resume(trial, event) || (call && faults_again) || called_again)
        ct_stop_finish(stop);
}
