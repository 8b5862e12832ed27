/* --mode=sanitizer: each sanitizer of this build really fires, and is really heard. */
#include "base/msan.h"
#include "checks/canary_bugs.h"
#include "checks/checks.h"
#include "inspect/sanitizers/runtimes.h"
#include "judge/explain.h"
#include "library/claims.h"
#include "observe/child/child.h"

typedef struct {
    const char *name;
    void (*bug)(void);
    const char *kind;
    ct_tool tool;
    bool is_compiled_in; /* UBSan's checks are chosen one by one, so the build tries each */
    const char *summary;
} canary;

static const canary canaries[] = {
    {"heap-overflow", ct_bug_heap_overflow, "^heap-buffer-overflow$", CT_TOOL_ASAN, true,
     "AddressSanitizer reports a write past a heap block"},
    {"use-after-free", ct_bug_use_after_free, "^heap-use-after-free$", CT_TOOL_ASAN, true,
     "AddressSanitizer reports a read of freed memory"},
    {"leak", ct_bug_leak, "^" CT_KIND_LEAK "$", CT_TOOL_LSAN, true,
     "LeakSanitizer reports a block that nothing points at"},
    {"signed-overflow", ct_bug_signed_overflow, "^signed-integer-overflow$", CT_TOOL_UBSAN,
     CT_UBSAN_REPORTS_OVERFLOW, "UBSan reports INT_MAX + 1"},
    {"divide-by-zero", ct_bug_divide_by_zero, "^divide-by-zero$", CT_TOOL_UBSAN,
     CT_UBSAN_REPORTS_DIVISION, "UBSan reports an integer division by zero"},
    {"data-race", ct_bug_data_race, "^data-race$", CT_TOOL_TSAN, true,
     "ThreadSanitizer reports two unsynchronised writes"},
    {"uninitialised-read", ct_bug_uninitialised_read, "^use-of-uninitialized-value$", CT_TOOL_MSAN,
     true, "MemorySanitizer reports a branch on memory that was never written"},
};

static void run(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const canary *bird = self->data;
    if (!(ct_linked_runtimes()->tools & bird->tool) || !bird->is_compiled_in) {
        ct_decide(&outcome->judgement, CT_SKIP, "this build has no %s to report it",
                  ct_tool_name(bird->tool));
        return;
    }
    const ct_plan plan = {.timeout_ms = settings->timeout_ms,
                          .leak_check =
                              bird->tool == CT_TOOL_LSAN ? CT_LEAKS_ALWAYS : CT_LEAKS_ONLY_AT_EXIT,
                          .cancel_fd = settings->cancel_fd};
    ct_observation seen = {0};
    if (ct_observe_fork(&plan, &seen)) {
        ct_child_ready();
        ct_msan_leave_harness();
        bird->bug();
        ct_child_return();
    }
    const ct_clause expected = ct_sanitizer(bird->kind);
    ct_claims_judge((ct_clauses){&expected, 1}, &seen, settings->verbose, &outcome->judgement);
    if (outcome->judgement.verdict != CT_PASS || settings->verbose)
        ct_explain(&outcome->detail, &seen);
    ct_outcome_set_events(outcome, &seen);
    ct_observation_free(&seen);
}

bool ct_cases_add_canaries(ct_cases *cases) {
    bool added = true;
    for (const canary *bird = canaries; bird < canaries + CT_COUNT(canaries); bird++)
        added &= ct_cases_add(cases, "sanitizer", bird->name,
                              (ct_case){.summary = bird->summary, .run = run, .data = bird});
    return added;
}
