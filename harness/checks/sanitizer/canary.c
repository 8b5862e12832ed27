/* --mode=sanitizer: each sanitizer of this build really fires, and is really heard. */
#include "checks/table.h"

#include "base/msan.h"
#include "checks/sanitizer/canary_bugs.h"
#include "inspect/sanitizers/kinds.h"
#include "inspect/sanitizers/runtimes.h"
#include "judge/clauses.h"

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

static void commit_bug(const ct_trial *trial) {
    ct_msan_leave_harness();
    ((const canary *)trial->argument)->bug();
}

static void run(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    const canary *bird = self->data;
    if (!(ct_linked_runtimes()->tools & bird->tool) || !bird->is_compiled_in) {
        ct_decide(&outcome->judgement, CT_SKIPPED, "this build has no %s to report it",
                  ct_tool_name(bird->tool));
        return;
    }
    const ct_clause expected = ct_sanitizer(bird->kind);
    const ct_trial trial = {&ct_forked_body, .body = commit_bug, .argument = bird,
                            .plan.leak_check = bird->tool == CT_TOOL_LSAN ? CT_LEAKS_ALWAYS
                                                                          : CT_LEAKS_ONLY_AT_EXIT,
                            .claims = {.clauses = {&expected, 1}, .judge = ct_judge_clauses}};
    ct_try(ct_trial_with(settings, trial), outcome);
}

bool ct_cases_add_canaries(ct_cases *cases) {
    bool added = true;
    for (const canary *bird = canaries; bird < canaries + CT_COUNT(canaries); bird++)
        added &= ct_cases_add(cases, "sanitizer", bird->name,
                              (ct_case){.summary = bird->summary, .run = run, .data = bird});
    return added;
}
