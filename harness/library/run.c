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
#include "library/replay.h"
#include "run/interrupt.h"

#include <errno.h>
#include <pthread.h>
#include <sys/single_threaded.h>

enum { DEFAULT_TIMEOUT_MS = 10000 };

#define SAME(name) ((int)CRASHTEST_##name == (int)CT_##name)
_Static_assert(SAME(CLAUSE_TIMEOUT_MS) && SAME(CLAUSE_KEEP_HANDLERS) && SAME(CLAUSE_REEXEC) &&
                   SAME(CLAUSE_MATCHER) && SAME(FAIL) && SAME(SKIP) && SAME(ERROR) &&
                   CRASHTEST_GUARD_SIZE == CT_BODY_GUARD_SIZE,
               "the drop-in has its own names for these");

/* A copy of the host, in which the caller goes on to run the body. */
static bool observe_host(const ct_trial *trial, ct_plan *plan, ct_subscribers *subscribers,
                         ct_observation *seen) {
    if (ct_forked_body.observe(trial, plan, subscribers, seen) ||
        ct_discount_inherited_leaks(plan, seen))
        return true;
    ct_discount_cmockas_handler(seen);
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
        .is_verbatim = ct_clauses_matcher(clauses),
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
    if (judgement->verdict == CT_FAILED && !ct_clauses_find(clauses, CT_CLAUSE_REEXEC))
        ct_suggest_reexec(seen, plan->is_verbatim, &judgement->reason);
    result->style = (plan->is_verbatim ? CT_EXPLAIN_AS_GTEST : 0U) |
                    (ct_clauses_find(clauses, CT_CLAUSE_STDOUT) ? CT_EXPLAIN_STDOUT : 0U);
    if ((judgement->verdict == CT_FAILED || judgement->verdict == CT_ERRED) && seen->last_serial) {
        result->headline_size = judgement->reason.size;
        ct_text_add(&judgement->reason, "\n");
        ct_explain_death_test(&judgement->reason, seen, CT_EXPLAIN_FULLY);
    }
}

/* One call of ct_run or ct_body_begin. */
typedef struct {
    ct_clauses clauses;
    uintptr_t code; /* tells its caller and body from others */
    bool is_statement;
    bool has_body;
    void (*body)(void *); /* unless it is a statement */
    ct_run_name name;     /* filled in, if a fresh execution will pass over it */
} request;

/* This and the next return true in the child. */
static bool run_forked(const ct_trial *trial, const request *asked, ct_trial_result *result) {
    const ct_clause *clause = ct_clauses_find(asked->clauses, CT_CLAUSE_INTERRUPT);
    if (!clause)
        return ct_trial_run(trial, result);
    const ct_span span = {ct_clause_number(clause),
                          asked->body ? (uintptr_t)asked->body : (uintptr_t)ct_body_guard,
                          asked->body ? 0 : (uintptr_t)ct_body_end, .limit = CT_POINT_LIMIT};
    return clause->second ? ct_interrupt_once(trial, span, clause->second, result)
                          : ct_interrupt_everywhere(trial, span, result);
}

static bool run_and_judge(ct_result *result, request *asked) {
    ct_clauses clauses = asked->clauses;
    if (ct_judge_validity(clauses, &result->trial.judgement) ||
        (!ct_linked_runtimes()->tools &&
         ct_judge_missing_sanitizer(clauses, 0, &result->trial.judgement)))
        return false;
    bool is_fresh = ct_clauses_find(clauses, CT_CLAUSE_REEXEC);
    if (is_fresh && ct_clauses_find(clauses, CT_CLAUSE_INTERRUPT)) {
        ct_decide(&result->trial.judgement, CT_SKIPPED,
                  "ct_interrupt needs a forked child, and this one would be re-executed");
        return false;
    }
    const ct_run_name name = is_fresh              ? ct_replay_name(asked->code, clauses)
                             : asked->is_statement ? ct_replay_name_forked()
                                                   : (ct_run_name){0};
    if ((is_fresh || asked->is_statement) && ct_replay_skips(name, result))
        return false;
    asked->name = name;
    const ct_trial trial = {&forked_host, .plan = plan_for(clauses),
                            .claims = {.clauses = clauses, .judge = ct_judge_clauses}};
    ct_pattern_limit(trial.plan.timeout_ms, NULL);
    const char *bazels_file = ct_premature_exit_file();
    if (is_fresh ? ct_replay_run(trial, name, result) : run_forked(&trial, asked, &result->trial))
        return true;
    ct_restore_premature_exit_file(bazels_file);
    conclude(result, clauses, &trial.plan);
    return false;
}

__attribute__((noinline)) static ct_result *begin_on_wiped_stack(request *asked) {
    int hosts_errno = errno;
    int cancellation = 0;
    bool may_be_cancelled = !__libc_single_threaded;
    if (may_be_cancelled)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    ct_msan_enter_harness();
    ct_lock();
    ct_result *result = ct_result_new();
    if (result && !asked->has_body)
        ct_decide(&result->trial.judgement, CT_ERRED, "the body is NULL");
    bool is_child = result && asked->has_body && run_and_judge(result, asked);
    result = is_child ? NULL : ct_result_seal(result);
    ct_unlock();
    if (result && asked->name.place)
        ct_replay_remember(asked->name, asked->is_statement, result);
    if (may_be_cancelled)
        pthread_setcancelstate(cancellation, NULL);
    if (is_child)
        ct_body_prepare(asked->clauses);
    ct_msan_leave_harness();
    errno = hosts_errno;
    return result;
}

static ct_result *begin(request asked) {
    if (!__libc_single_threaded)
        ct_wipe_unused_stack();
    return begin_on_wiped_stack(&asked);
}

/* Only an address's offset in its page is the same in each execution. */
static uintptr_t hash_code(void *caller, void (*body)(void *)) {
    return (uintptr_t)caller % 4096 * 4096 + (uintptr_t)body % 4096;
}

ct_result *ct_body_begin(const ct_clause *clauses, size_t count) {
    return begin((request){{clauses, count},
                           hash_code(__builtin_return_address(0), NULL),
                           .is_statement = true,
                           .has_body = true});
}

ct_result *ct_run(void (*body)(void *), void *arg, const ct_clause *clauses, size_t count) {
    ct_result *result = begin((request){{clauses, count},
                                        hash_code(__builtin_return_address(0), body),
                                        .has_body = body != NULL,
                                        .body = body});
    if (!result) {
        ct_body_call(body, arg);
        ct_body_end();
    }
    return result;
}
