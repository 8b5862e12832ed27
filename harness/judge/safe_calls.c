/* Names the unsafe calls that a handler made, each by the way that its own code led there. */
#include "judge/signal_checks.h"

#include "judge/describe.h"

/* Each function is named, with at most this many of its callers. */
enum { CALLERS_SHOWN = 2 };

static bool is_in_libc(const ct_place *place) {
    const char *module = place->where.module;
    return module && (strstr(module, "/libc.so") || strstr(module, "/ld-linux"));
}

static bool has_same_caller(const ct_call *one, const ct_call *other) {
    const char *function = one->caller.where.function;
    const char *others = other->caller.where.function;
    return one->caller.pc == other->caller.pc ||
           (function && others && strcmp(function, others) == 0);
}

/* An inner call is one such as printf's own call of malloc. */
static bool is_worth_naming(const ct_story *story, const ct_call *call, bool hide_inner) {
    size_t callers = 0;
    for (const ct_call *earlier = story->calls.items; earlier < call; earlier++) {
        if (earlier->at.pc != call->at.pc || (hide_inner && is_in_libc(&earlier->caller)))
            continue;
        if (has_same_caller(earlier, call) || ++callers == CALLERS_SHOWN)
            return false;
    }
    return !(hide_inner && is_in_libc(&call->caller));
}

/* For calls that all come from within the C library: the one by which the handler got there. */
static void add_way_in(ct_text *reason, const ct_backtrace *backtrace) {
    size_t outside = 0;
    while (outside < backtrace->count && is_in_libc(&backtrace->frames[outside]))
        outside++;
    if (outside < 2 || outside == backtrace->count)
        return;
    ct_describe_place(reason, &backtrace->frames[outside - 1]);
    ct_text_add(reason, " from ");
    ct_describe_place(reason, &backtrace->frames[outside]);
    ct_text_add(reason, ", and so ");
}

/* What follows exit is the work of exit handlers, which in a forked child include our own. */
static const ct_call *end_of_own_calls(const ct_story *story) {
    CT_EACH (call, &story->calls)
        if (strcmp(call->name, "exit") == 0)
            return call + 1;
    return story->calls.items + story->calls.count;
}

static void add_calls(ct_text *reason, const ct_observation *seen, const ct_fault *fault) {
    const ct_call *calls = fault->story->calls.items;
    const ct_call *end = end_of_own_calls(fault->story);
    bool any_direct = false;
    for (const ct_call *call = calls; call < end; call++)
        any_direct |= !is_in_libc(&call->caller);
    if (!any_direct && seen->backtraces.count)
        add_way_in(reason, seen->backtraces.items);
    const char *separator = "";
    for (const ct_call *call = calls; call < end; call++) {
        if (!is_worth_naming(fault->story, call, any_direct))
            continue;
        const char *demangled = strncmp(call->name, "_Z", 2) == 0 ? call->at.where.function : NULL;
        ct_text_add(reason, "%s%s from ", separator, demangled ?: call->name);
        ct_describe_place(reason, call->caller.pc ? &call->caller : &fault->handler.at);
        ct_text_add(reason, "%s",
                    call->thread == fault->thread ? "" : " on a thread that it waits for");
        separator = ", ";
    }
}

/* The check's own fault if its handler made a call, or else one of the subject's; or NULL. */
static const ct_fault *fault_with_calls(const ct_evidence *evidence) {
    const ct_story *story = evidence->fault->story;
    for (story = story->calls.count ? story : evidence->seen->stories; story; story = story->next)
        if (story->calls.count)
            return ct_story_root(story);
    return NULL;
}

void ct_judge_safe_calls(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_fault *culprit = fault_with_calls(evidence);
    if (!culprit && !evidence->fault->handler.serial) {
        ct_decide(judgement, CT_SKIPPED, "the subject's handler did not run");
    } else if (!culprit && *(const size_t *)evidence->measured == 0) {
        ct_decide(judgement, CT_SKIPPED, "the program has no symbols of a C library to watch");
    } else if (!culprit) {
        ct_decide(judgement, CT_PASSED, "the handler calls nothing that is unsafe");
    } else {
        ct_text *reason = ct_fail(judgement, CT_CAUSE_UNSAFE_CALLS, "the handler calls ");
        add_calls(reason, evidence->seen, culprit);
        if (culprit->story != evidence->fault->story) {
            ct_text_add(reason, ", for the subject's own ");
            ct_describe_fault(reason, culprit);
        }
    }
}
