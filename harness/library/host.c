#include "library/host.h"

#include "inspect/signals.h"
#include "judge/describe.h"
#include "observation/annotate.h"
#include "observe/child/child.h"

#include <signal.h>

static ct_finding *leak_in(ct_observation *seen) {
    ct_finding *last =
        seen->findings.count ? &seen->findings.items[seen->findings.count - 1] : NULL;
    return last && strcmp(last->kind, CT_KIND_LEAK) == 0 ? last : NULL;
}

static uint64_t inherited_leak(int timeout_ms) {
    const ct_plan plan = {.timeout_ms = timeout_ms, .leak_check = CT_LEAKS_ALWAYS};
    ct_observation seen = {0};
    if (ct_observe_fork(&plan, &seen)) {
        ct_child_ready();
        ct_child_return();
    }
    uint64_t bytes = leak_in(&seen) ? leak_in(&seen)->leaked_bytes : 0;
    ct_observation_free(&seen);
    return bytes;
}

void ct_discount_inherited_leaks(const ct_plan *plan, ct_observation *seen) {
    const ct_finding *leak = leak_in(seen);
    if (!leak || !leak->leaked_bytes || leak->leaked_bytes > inherited_leak(plan->timeout_ms))
        return;
    seen->findings.count--;
    /* LeakSanitizer has put its own status in place of the child's. */
    if (seen->exit_argument >= 0)
        seen->end = (ct_end){CT_END_EXITED, seen->exit_argument};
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
