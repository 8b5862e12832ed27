#include "judge/lifecycle.h"

#include "judge/async.h"
#include "judge/describe.h"
#include "judge/signal_checks.h"

static bool is_for_thread_local(const ct_observation *seen) {
    CT_EACH (backtrace, &seen->backtraces)
        for (size_t i = 0; i < backtrace->count; i++)
            if (strstr(backtrace->frames[i].where.function ?: "", "tls_get_addr"))
                return true;
    return false;
}

void ct_judge_fresh_thread(const ct_evidence *evidence, ct_judgement *judgement) {
    if (!evidence->fault) {
        const char *obstacle = evidence->seen->note.obstacle;
        ct_decide(judgement, CT_SKIPPED, "%s",
                  *obstacle ? obstacle : "the new thread took no fault");
        return;
    }
    ct_judge_safe_calls(evidence, judgement);
    if (judgement->verdict == CT_PASSED)
        ct_decide(judgement, CT_PASSED, "on a new thread, the handler allocates nothing");
    if (judgement->verdict != CT_FAILED)
        return;
    ct_text_add(&judgement->reason, ", on a new thread");
    ct_narrow_cause(judgement, CT_CAUSE_FRESH_THREAD);
    if (is_for_thread_local(evidence->seen)) {
        ct_text_add(&judgement->reason, ", for its first use of a thread-local variable");
        judgement->wider = CT_CAUSE_UNNAMED;
    }
}

/* Returns `is_taken`. */
static bool was_measured(bool is_taken, const char *during, const ct_observation *seen,
                         ct_judgement *judgement) {
    if (!is_taken)
        ct_describe_end(ct_decide(judgement,
                                  seen->end.how == CT_END_RETURNED ? CT_SKIPPED : CT_ERRED,
                                  "nothing was measured: %s, the child ", during),
                        seen, seen->end);
    return is_taken;
}

void ct_judge_thread_masks(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_thread_masks *masks = evidence->measured;
    const ct_name signal = ct_signal_name(masks->signo);
    if (!was_measured(masks->is_taken, "as its threads started", evidence->seen, judgement))
        return;
    if (masks->blocking) {
        ct_text *reason = ct_fail(judgement, CT_CAUSE_THREAD_MASKS,
                                  "%s is blocked on %u of the subject's %u other threads",
                                  signal.text, masks->blocking, masks->threads);
        ct_describe_quoted(reason, ", first on ", masks->name);
        ct_text_add(reason, ", so a fault there kills with no handler run");
    } else if (masks->unsettled) {
        ct_decide(judgement, CT_SKIPPED, "a thread of the subject's did not get to run in time");
    } else if (masks->threads) {
        ct_decide(judgement, CT_PASSED, "none of the subject's %u other threads blocks %s",
                  masks->threads, signal.text);
    } else {
        ct_decide(judgement, CT_PASSED, "the subject has started no thread");
    }
}

static bool overlap(const stack_t *one, const stack_t *other) {
    uintptr_t apart = (uintptr_t)one->ss_sp - (uintptr_t)other->ss_sp;
    return one->ss_size && other->ss_size && (apart < other->ss_size || -apart < one->ss_size);
}

static const stack_t *shared_stack(const ct_thread_stacks *measure) {
    const stack_t *stacks = measure->stacks;
    for (size_t i = 0; i < CT_THREAD_ROLES; i++)
        for (size_t j = 0; j < i; j++)
            if (overlap(&stacks[i], i == CT_LATE_THREAD && j == CT_EXITING_THREAD
                                        ? &measure->at_exit
                                        : &stacks[j]))
                return &stacks[i];
    return NULL;
}

void ct_judge_thread_stacks(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_thread_stacks *measure = evidence->measured;
    const stack_t *shared = shared_stack(measure);
    if (measure->freed_by)
        ct_fail(judgement, CT_CAUSE_FREED_STACK,
                "at a thread's exit, %s releases its alternate stack while that is registered",
                measure->freed_by);
    else if (shared == &measure->stacks[CT_LATE_THREAD])
        ct_fail(judgement, CT_CAUSE_FREED_STACK,
                "a new thread is given an alternate stack that another still has registered");
    else if (shared)
        ct_fail(judgement, CT_CAUSE_SHARED_STACK, "two threads share the alternate stack at %p",
                shared->ss_sp);
    else if (!was_measured(measure->is_taken, "at a thread's exit", evidence->seen, judgement))
        return;
    else if (!measure->stacks[CT_EXITING_THREAD].ss_size)
        ct_decide(judgement, CT_SKIPPED, "--thread-init gives a thread no alternate stack");
    else
        ct_decide(judgement, CT_PASSED,
                  "each thread has its own alternate stack, which is not freed while registered");
}

static const char *handler_name(uintptr_t handler, const char *function) {
    return handler > (uintptr_t)SIG_IGN ? function : handler ? "SIG_IGN" : "SIG_DFL";
}

void ct_judge_uninstall(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_uninstalled *after = evidence->measured;
    const ct_action *now = &after->action;
    uintptr_t handler = (uintptr_t)after->expected->sa_handler;
    unsigned flags = (unsigned)now->flags & ~(unsigned)CT_SA_RESTORER;
    uint64_t mask;
    memcpy(&mask, &after->expected->sa_mask, sizeof mask);
    bool is_function = handler > (uintptr_t)SIG_IGN;
    ct_cause cause = after->is_installed_since ? CT_CAUSE_REMOVES_LATER : CT_CAUSE_NOT_RESTORED;
    const char *wanted = after->is_installed_since ? "the handler that was installed since"
                                                   : handler_name(handler, "the previous handler");
    if (!was_measured(after->is_taken, "in --uninstall", evidence->seen, judgement))
        return;
    if (is_function ? !after->is_planted : now->handler != handler)
        ct_fail(judgement, cause, "after the uninstall, the action is %s in place of %s",
                handler_name(now->handler, "a handler of the subject's"), wanted);
    else if (is_function && flags != (unsigned)after->expected->sa_flags)
        ct_fail(judgement, cause, "after the uninstall, %s has sa_flags 0x%x in place of 0x%x",
                wanted, flags, (unsigned)after->expected->sa_flags);
    else if (is_function && now->mask != mask)
        ct_fail(judgement, cause, "after the uninstall, %s has another sa_mask", wanted);
    else
        ct_decide(judgement, CT_PASSED,
                  "the previous action comes back, and a handler that was installed since stays");
}

void ct_judge_after_dlclose(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_unloaded *after = evidence->measured;
    if (!after->handled) {
        ct_decide(judgement, CT_SKIPPED, CT_NO_ASYNC_HANDLER);
    } else if (!was_measured(after->is_taken, "while unloading", evidence->seen, judgement)) {
        return;
    } else if (after->dangling) {
        ct_text *reason = ct_fail(judgement, CT_CAUSE_DANGLING, "after %s, the action of",
                                  after->was_uninstalled ? "the uninstall and dlclose"
                                                         : "dlclose, with no --uninstall given");
        for (uint64_t left = after->dangling; left; left &= left - 1)
            ct_text_add(reason, "%s %s", left == after->dangling ? "" : ",",
                        ct_signal_name(__builtin_ctzll(left) + 1).text);
        ct_text_add(reason, " points into code that is gone");
    } else {
        ct_decide(judgement, CT_PASSED, "after dlclose, the handler %s",
                  after->kept ? "is still installed, and its code stays mapped"
                              : "is no longer installed");
    }
}
