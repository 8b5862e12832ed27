/* safe-calls: breakpoints on the unsafe functions show which of them a handler reaches. */
#include "checks/attempts.h"
#include "checks/checks.h"
#include "checks/unsafe.h"
#include "judge/describe.h"

#include <dlfcn.h>

typedef struct {
    uintptr_t address;
    const char *name;
} unsafe_function;

typedef struct {
    CT_ARRAY(unsafe_function) functions;
    ct_stop *stop;
    bool is_out_of_memory;
} watch_list;

static void watch(void *context, size_t name, uintptr_t address) {
    watch_list *list = context;
    unsafe_function *added = CT_PUSH(&list->functions);
    list->is_out_of_memory |= !added;
    if (added)
        *added = (unsafe_function){address, ct_unsafe_functions[name]};
    bool is_lock = strstr(ct_unsafe_functions[name], "pthread_");
    ct_stop_watch_except(list->stop, address, is_lock ? ct_is_within_safe_function : NULL);
}

/* A forked child has this process's functions, and dlsym finds the ones that its calls reach. */
static void watch_all(watch_list *list, ct_stop *stop) {
    list->functions.count = 0;
    list->stop = stop;
    if (ct_stop_observation(stop)->is_program) {
        ct_stop_find_functions(stop, ct_unsafe_functions, ct_unsafe_function_count, watch, list);
        return;
    }
    for (size_t i = 0; i < ct_unsafe_function_count; i++) {
        void *function = dlsym(RTLD_DEFAULT, ct_unsafe_functions[i]);
        if (function)
            watch(list, i, (uintptr_t)function);
    }
}

static const ct_event *next_call(const ct_observation *seen, const ct_event *fault,
                                 const ct_event *after) {
    while ((after = ct_event_next(seen, after, CT_EVENT_CALL)) && after->root != fault->root) {
    }
    return after;
}

static void drive(void *context, const ct_event *event, ct_stop *stop) {
    ct_trial *trial = context;
    const ct_event *first = ct_first_fault(&trial->seen);
    const ct_event *call =
        first && event->kind == CT_EVENT_CALL ? next_call(&trial->seen, first, first) : NULL;
    if (first && first->serial == event->serial && trial->seen.facts.has_handler)
        watch_all(trial->context, stop);
    else if (call && call->serial == event->serial)
        ct_stop_take_backtrace(stop);
    ct_trial_end_after_one_round(trial, event, stop);
}

static const char *name_of(const watch_list *list, const ct_event *call) {
    CT_EACH (function, &list->functions)
        if (function->address == call->at.pc)
            return function->name;
    return "an unsafe function";
}

static bool is_in_libc(const ct_place *place) {
    const char *module = place->where.module;
    return module && (strstr(module, "/libc.so") || strstr(module, "/ld-linux"));
}

/* Such as printf's own call of malloc. */
static bool is_within_libc(const ct_event *call) {
    return is_in_libc(&call->caller);
}

static bool has_same_caller(const ct_event *one, const ct_event *other) {
    const char *function = one->caller.where.function;
    const char *others = other->caller.where.function;
    return one->caller.pc == other->caller.pc ||
           (function && others && strcmp(function, others) == 0);
}

/* Each function is named, with at most this many of its callers. */
enum { CALLERS_SHOWN = 2 };

static bool is_worth_naming(const ct_observation *seen, const ct_event *fault, const ct_event *call,
                            bool hide_inner) {
    size_t callers = 0;
    for (const ct_event *earlier = fault; (earlier = next_call(seen, fault, earlier)) != call;) {
        if (earlier->at.pc != call->at.pc || (hide_inner && is_within_libc(earlier)))
            continue;
        if (has_same_caller(earlier, call) || ++callers == CALLERS_SHOWN)
            return false;
    }
    return !(hide_inner && is_within_libc(call));
}

/* For calls that all come from within the C library: the one by which the handler got there. */
static void add_way_in(ct_text *reason, const ct_observation *seen) {
    const ct_backtrace *backtrace = seen->backtraces.items;
    size_t outside = 0;
    if (seen->backtraces.count == 0)
        return;
    while (outside < backtrace->count && is_in_libc(&backtrace->frames[outside]))
        outside++;
    if (outside < 2 || outside == backtrace->count)
        return;
    ct_describe_place(reason, &backtrace->frames[outside - 1]);
    ct_text_add(reason, " from ");
    ct_describe_place(reason, &backtrace->frames[outside]);
    ct_text_add(reason, ", and so ");
}

static void add_calls(ct_text *reason, const ct_trial *trial, const ct_event *fault) {
    const ct_observation *seen = &trial->seen;
    bool any_direct = false;
    for (const ct_event *call = fault; (call = next_call(seen, fault, call));)
        any_direct |= !is_within_libc(call);
    if (!any_direct)
        add_way_in(reason, seen);
    const char *separator = "";
    for (const ct_event *call = fault; (call = next_call(seen, fault, call));) {
        if (!is_worth_naming(seen, fault, call, any_direct))
            continue;
        const ct_event *handler = ct_event_of_fault(seen, fault, CT_EVENT_HANDLER);
        ct_text_add(reason, "%s%s from ", separator, name_of(trial->context, call));
        ct_describe_place(reason, call->caller.pc || !handler ? &call->caller : &handler->at);
        separator = ", ";
    }
}

static void judge(const ct_trial *trial, const ct_event *fault, ct_judgement *judgement) {
    const watch_list *list = trial->context;
    if (list->is_out_of_memory) {
        ct_decide(judgement, CT_ERROR, "out of memory");
    } else if (!ct_event_of_fault(&trial->seen, fault, CT_EVENT_HANDLER)) {
        ct_decide(judgement, CT_SKIP, "the subject's handler did not run");
    } else if (list->functions.count == 0) {
        ct_decide(judgement, CT_SKIP, "the program has no symbols of a C library to watch");
    } else if (!next_call(&trial->seen, fault, fault)) {
        ct_decide(judgement, CT_PASS, "the handler calls nothing that is known to be unsafe");
    } else {
        ct_text *reason = ct_decide(judgement, CT_FAIL, "the handler calls ");
        add_calls(reason, trial, fault);
        ct_text_add(reason, ". The code that faulted may be inside these, or hold their locks: "
                            "prepare at install time, and use only write and its like");
    }
}

void ct_check_safe_calls(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    watch_list list = {0};
    ct_trial trial = {.of = self,
                      .settings = settings,
                      .previous = &ct_default_action,
                      .driver = drive,
                      .context = &list};
    const ct_crasher sent = ct_sent_signal(self->signo);
    bool is_clean = ct_attempt_each(&trial, judge, outcome) &&
                    ct_attempt_also(&trial, &sent, judge, outcome) &&
                    (self->signo != SIGSEGV ||
                     ct_attempt_also(&trial, ct_crasher_find("stack-overflow"), judge, outcome));
    trial.previous = &ct_planted_action;
    if (is_clean)
        ct_attempt_each(&trial, judge, outcome);
    free(list.functions.items);
}
