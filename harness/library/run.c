/* ct_run, and the parent's side of the pair beneath the statement macros. */
#include "base/lock.h"
#include "base/msan.h"
#include "inspect/pattern.h"
#include "inspect/sanitizers/runtimes.h"
#include "judge/clauses.h"
#include "judge/explain.h"
#include "judge/validate.h"
#include "library/body.h"
#include "library/host.h"
#include "library/result.h"

#include <errno.h>
#include <pthread.h>
#include <sys/single_threaded.h>

enum { DEFAULT_TIMEOUT_MS = 10000 };

/* A copy of the host, in which the caller goes on to run the body. */
static bool observe_host(const ct_trial *trial, ct_plan *plan, ct_subscribers *subscribers,
                         ct_observation *seen) {
    if (ct_forked_body.observe(trial, plan, subscribers, seen))
        return true;
    ct_discount_inherited_leaks(plan, seen);
    ct_note_idle_tsan(ct_clauses_find(trial->claims.clauses, CT_CLAUSE_SANITIZER), seen);
    return false;
}

static const char *hosts_obstacle(const ct_trial *trial) {
    (void)trial;
    return ct_linked_runtimes()->shares_heap_with_children
               ? "in HWASan's aliasing mode, a forked child would share the host's heap"
               : NULL;
}

static const ct_subject_type forked_host = {.obstacle = hosts_obstacle, .observe = observe_host};

static ct_plan plan_for(ct_clauses clauses) {
    const ct_clause *timeout = ct_clauses_find(clauses, CT_CLAUSE_TIMEOUT_MS);
    return (ct_plan){
        .timeout_ms = timeout ? ct_clause_number(timeout) : DEFAULT_TIMEOUT_MS,
        .keep_handlers = ct_clauses_find(clauses, CT_CLAUSE_KEEP_HANDLERS),
        .keep_sanitizer_handlers = ct_clauses_expect_signal_report(clauses),
        .leak_check = ct_clauses_find(clauses, CT_CLAUSE_SANITIZER) ? CT_LEAKS_ALWAYS
                                                                    : CT_LEAKS_IF_HEAP_CHANGED,

    };
}

static void conclude(ct_result *result, ct_clauses clauses, const ct_plan *plan) {
    ct_observation *seen = &result->trial.seen;
    ct_judgement *judgement = &result->trial.judgement;
    result->lists_signal_reports = plan->keep_sanitizer_handlers;
    if (judgement->verdict == CT_FAILED && seen->findings.count == 0 &&
        seen->end.how != CT_END_ESCAPED)
        ct_judge_missing_sanitizer(clauses, ct_linked_runtimes()->tools, judgement);
    const ct_fault *fault = result->fault = ct_judged_fault(seen, clauses);
    if (judgement->verdict == CT_FAILED && fault && !plan->keep_handlers)
        ct_mention_dropped_handler(seen, fault->signo, &judgement->reason);
    if ((judgement->verdict == CT_FAILED || judgement->verdict == CT_ERRED) && seen->last_serial) {
        ct_text_add(&judgement->reason, "\n");
        ct_explain(&judgement->reason, seen);
        ct_text_truncate(&judgement->reason, judgement->reason.size - 1);
    }
}

/* Returns true in the child. */
static bool fork_and_judge(ct_result *result, ct_clauses clauses) {
    if (ct_judge_validity(clauses, &result->trial.judgement) ||
        (!ct_linked_runtimes()->tools &&
         ct_judge_missing_sanitizer(clauses, 0, &result->trial.judgement)))
        return false;
    const ct_trial trial = {&forked_host, .plan = plan_for(clauses),
                            .claims = {.clauses = clauses, .judge = ct_judge_clauses}};
    ct_pattern_limit(trial.plan.timeout_ms, NULL);
    if (ct_trial_run(&trial, &result->trial))
        return true;
    conclude(result, clauses, &trial.plan);
    return false;
}

__attribute__((noinline)) static ct_result *begin_on_wiped_stack(ct_clauses clauses,
                                                                 bool has_body) {
    int hosts_errno = errno;
    int cancellation = 0;
    bool may_be_cancelled = !__libc_single_threaded;
    if (may_be_cancelled)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    ct_msan_enter_harness();
    ct_lock();
    ct_result *result = ct_result_new();
    if (result && !has_body)
        ct_decide(&result->trial.judgement, CT_ERRED, "the body is NULL");
    bool is_child = result && has_body && fork_and_judge(result, clauses);
    result = is_child ? NULL : ct_result_seal(result);
    ct_unlock();
    if (may_be_cancelled)
        pthread_setcancelstate(cancellation, NULL);
    if (is_child)
        ct_body_prepare(clauses);
    ct_msan_leave_harness();
    errno = hosts_errno;
    return result;
}

static ct_result *begin(ct_clauses clauses, bool has_body) {
    if (!__libc_single_threaded)
        ct_wipe_unused_stack();
    return begin_on_wiped_stack(clauses, has_body);
}

ct_result *ct_body_begin(const ct_clause *clauses, size_t count) {
    return begin((ct_clauses){clauses, count}, true);
}

ct_result *ct_run(void (*body)(void *), void *arg, const ct_clause *clauses, size_t count) {
    ct_result *result = begin((ct_clauses){clauses, count}, body != NULL);
    if (!result) {
        ct_body_call(body, arg);
        ct_body_end();
    }
    return result;
}
