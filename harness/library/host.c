#include "library/host.h"

#include "inspect/signals.h"
#include "judge/describe.h"
#include "observation/annotate.h"
#include "observe/child/child.h"

#include <signal.h>

static bool is_leak(const ct_finding *finding) {
    return strcmp(finding->kind, CT_KIND_LEAK) == 0;
}

static const ct_finding *leak_in(const ct_observation *seen) {
    CT_EACH (finding, &seen->findings)
        if (is_leak(finding))
            return finding;
    return NULL;
}

/* A stale pointer in the frames to come would hide one of the host's leaks from the second look. */
__attribute__((noinline, no_sanitize("address"))) static void wipe_unused_stack(void) {
    char unused[32 * 1024];
    explicit_bzero(unused, sizeof unused);
}

/* What a child leaks that does nothing. */
__attribute__((noinline)) static void find_inherited_leaks(int timeout_ms, ct_observation *first,
                                                           ct_leaks *leaks) {
    const ct_plan plan = {.timeout_ms = timeout_ms, .leak_check = CT_LEAKS_ALWAYS};
    ct_observation seen = {0};
    if (ct_observe_fork(&plan, &seen)) {
        /* The first child had none of this, and its spare room may hold stale pointers too. */
        ct_observation_free(first);
        ct_child_ready();
        ct_child_return();
    }
    if (leak_in(&seen))
        *leaks = leak_in(&seen)->leaks;
    ct_observation_free(&seen);
}

static void drop_finding(ct_observation *seen, size_t index) {
    ct_finding *findings = seen->findings.items;
    memmove(findings + index, findings + index + 1,
            (--seen->findings.count - index) * sizeof *findings);
    size_t kept = 0;
    CT_EACH (event, &seen->events) {
        if (event->kind == CT_EVENT_FINDING && event->finding == index)
            continue;
        event->finding -= event->kind == CT_EVENT_FINDING && event->finding > index;
        seen->events.items[kept++] = *event;
    }
    seen->events.count = kept;
}

void ct_discount_inherited_leaks(const ct_plan *plan, ct_observation *seen) {
    if (!leak_in(seen))
        return;
    ct_leaks inherited = {0};
    wipe_unused_stack();
    find_inherited_leaks(plan->timeout_ms, seen, &inherited);
    for (size_t i = seen->findings.count; i-- > 0;) {
        const ct_finding *finding = &seen->findings.items[i];
        if (!is_leak(finding) || !ct_leaks_are_among(&finding->leaks, &inherited))
            continue;
        /* LeakSanitizer has put its own status in place of the child's. */
        if (finding->process == seen->child && seen->exit_argument >= 0)
            seen->end = (ct_end){CT_END_EXITED, seen->exit_argument};
        drop_finding(seen, i);
    }
}

static bool mentions(const char *name, const char *part) {
    return name && strstr(name, part);
}

static bool belongs_to_a_test_tool(const ct_location *where) {
    return mentions(where->module, "/libcmocka") || mentions(where->module, "san.so") ||
           mentions(where->function, "OnDeadlySignal");
}

void ct_mention_dropped_handler(ct_observation *seen, int signo, ct_text *reason) {
    struct sigaction action;
    if (sigaction(signo, NULL, &action) != 0 || action.sa_handler == SIG_DFL ||
        action.sa_handler == SIG_IGN)
        return;
    ct_place handler = {.pc = (uintptr_t)action.sa_handler};
    ct_place *places[] = {&handler};
    ct_annotate_these(seen, places, 1);
    if (belongs_to_a_test_tool(&handler.where))
        return;
    ct_text_add(reason, ". The host's %s handler, ", ct_signal_name(signo).text);
    ct_describe_place(reason, &handler);
    ct_text_add(reason, ", was dropped in the child: add ct_keep_handlers() to keep it");
}
