/* ct_run, and the parent's side of the pair beneath the statement macros. */
#include "base/lock.h"
#include "base/msan.h"
#include "inspect/pattern.h"
#include "inspect/sanitizers/runtimes.h"
#include "judge/explain.h"
#include "judge/validate.h"
#include "library/body.h"
#include "library/claims.h"
#include "library/host.h"
#include "library/result.h"

#include <errno.h>
#include <pthread.h>
#include <sys/single_threaded.h>

enum { DEFAULT_TIMEOUT_MS = 10000 };

static void drive(void *clauses, const ct_event *event, ct_stop *stop) {
    if (event->kind == CT_EVENT_READY)
        ct_claims_lay_tripwires(stop);
    ct_claims_drive(*(const ct_clauses *)clauses, event, stop);
}

static bool is_settled(void *clauses, const ct_observation *seen) {
    return ct_claims_are_settled(*(const ct_clauses *)clauses, seen);
}

static ct_plan plan_for(ct_clauses *clauses) {
    const ct_clause *timeout = ct_clauses_find(*clauses, CT_CLAUSE_TIMEOUT_MS);
    return (ct_plan){
        .timeout_ms = timeout ? ct_clause_number(timeout) : DEFAULT_TIMEOUT_MS,
        .keep_handlers = ct_clauses_find(*clauses, CT_CLAUSE_KEEP_HANDLERS),
        .keep_sanitizer_handlers = ct_clauses_expect_signal_report(*clauses),
        .leak_check = ct_clauses_find(*clauses, CT_CLAUSE_SANITIZER) ? CT_LEAKS_ALWAYS
                                                                     : CT_LEAKS_IF_HEAP_CHANGED,
        .stop_at_ready = ct_claims_may_settle_early(*clauses),
        .stop_at_exit = true,
        .judges_recoveries = ct_clauses_find(*clauses, CT_CLAUSE_LAST_FAULT) ||
                             ct_clauses_find(*clauses, CT_CLAUSE_HANDLER),
        .is_settled_by_finding = is_settled,
        .driver = drive,
        .context = clauses,
    };
}

static void conclude(ct_result *result, ct_clauses clauses, const ct_plan *plan) {
    ct_observation *seen = &result->seen;
    ct_judgement *judgement = &result->judgement;
    result->lists_signal_reports = plan->keep_sanitizer_handlers;
    ct_discount_inherited_leaks(plan, seen);
    ct_note_idle_tsan(ct_clauses_find(clauses, CT_CLAUSE_SANITIZER), seen);
    ct_claims_judge(clauses, seen, false, judgement);
    if (judgement->verdict == CT_FAIL && seen->findings.count == 0 &&
        seen->end.how != CT_END_ESCAPED)
        ct_judge_missing_sanitizer(clauses, ct_linked_runtimes()->tools, judgement);
    const ct_event *fault = ct_judged_fault(seen, clauses);
    result->fault = fault ? fault->serial : 0;
    if (judgement->verdict == CT_FAIL && fault && !plan->keep_handlers)
        ct_mention_dropped_handler(seen, fault->signo, &judgement->reason);
    if ((judgement->verdict == CT_FAIL || judgement->verdict == CT_ERROR) && seen->events.count) {
        ct_text_add(&judgement->reason, "\n");
        ct_explain(&judgement->reason, seen);
        ct_text_truncate(&judgement->reason, judgement->reason.size - 1);
    }
}

/* Returns true in the child. */
static bool fork_and_judge(ct_result *result, ct_clauses clauses) {
    if (ct_judge_validity(clauses, &result->judgement) ||
        (!ct_linked_runtimes()->tools &&
         ct_judge_missing_sanitizer(clauses, 0, &result->judgement)))
        return false;
    if (ct_linked_runtimes()->shares_heap_with_children) {
        ct_decide(&result->judgement, CT_SKIP,
                  "in HWASan's aliasing mode, a forked child would share the host's heap");
        return false;
    }
    const ct_plan plan = plan_for(&clauses);
    ct_pattern_limit(plan.timeout_ms, NULL);
    if (ct_observe_fork(&plan, &result->seen))
        return true;
    conclude(result, clauses, &plan);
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
        ct_decide(&result->judgement, CT_ERROR, "the body is NULL");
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
