/* `run` and ct_last_fault judge the fault that led to the end, and none that was survived. */
#include "verdicts/rows.h"

#define IN_FATAL "--expect-function=write_elsewhere"
#define IN_HARMLESS "--expect-function=touch_guarded_page"
#define IN_FIRST "--expect-function=write_null"

// clang-format off
static const row rows[] = {
    {BODIES, "collects_or_exits", "crash_beside_a_mutator", IN_FATAL, "pass", ""},
    {BODIES, "collects_or_exits", "crash_beside_a_mutator", IN_HARMLESS, "fail", ""},
    {BODIES, "collects_or_aborts", "crash_beside_a_mutator", IN_FATAL, "pass", ""},
    {BODIES, "collects_or_raises", "crash_beside_a_mutator", IN_FATAL, "pass", ""},
    {BODIES, "collects_or_resets", "crash_beside_a_mutator", IN_FATAL, "pass", ""},
    {RUN, "collects_or_exits", "crash_beside_a_busy_mutator", IN_FATAL, "pass", ""},
    {DEATH | RECORDED, "collects_or_exits", "crash_beside_a_mutator", IN_HARMLESS, NO_PASS, ""},
    {DEATH | RECORDED, "collects_or_aborts", "crash_beside_a_mutator", IN_HARMLESS, NO_PASS, ""},

    /* The mutator is inside its handler when the process ends. */
    {BODIES, "collects_or_exits", "exit_during_a_collection", IN_HARMLESS, "fail|skip", ""},
    {BODIES, "collects_or_exits", "exit_during_a_collection", "--expect-exit=3", "pass", ""},
    {BODIES, "collects_or_exits", "abort_during_a_collection", IN_HARMLESS, "fail", ""},
    {BODIES, "collects_or_exits", "abort_during_a_collection", "--expect-signal=SIGABRT", "pass", ""},
    {BODIES, "collects_or_exits", "crash_during_a_collection", IN_HARMLESS, "fail", ""},
    {BODIES, "collects_or_exits", "crash_during_a_collection", IN_FATAL, "pass", ""},

    /* After the jump, neither the stack pointer nor a stack walk shows that the handler was left. */
    {BODIES, "jumps_back", "recover_and_crash_on_another_stack", IN_FIRST, "fail|skip", ""},
    {BODIES, "jumps_back", "recover_and_abort_on_another_stack", IN_FIRST, "fail|skip", ""},
    {BODIES, "jumps_back", "recover_and_crash_in_bare_code", IN_FIRST, "fail|skip", ""},
    {BODIES, "jumps_back", "recover_and_abort_in_bare_code", IN_FIRST, "fail|skip", ""},
    {BODIES, "jumps_to_a_fiber_that_crashes", NULL, IN_FIRST, "fail|skip", ""},
    {BODIES, "jumps_to_a_fiber_that_aborts", NULL, IN_FIRST, "fail|skip", ""},
    {DEATH | RECORDED, "jumps_back", "recover_and_abort_on_another_stack", IN_FIRST, "fail|skip", ""},
    {DEATH | RECORDED, "jumps_back", "recover_and_abort_in_bare_code", IN_FIRST, "fail|skip", ""},

    /* Nor is the later fault the handler's own. */
    {BODIES, "jumps_back", "recover_and_crash_on_another_stack", IN_FATAL, "pass|skip", ""},
    {BODIES, "jumps_back", "recover_and_crash_in_bare_code", IN_FATAL, "pass|skip", ""},
    {BODIES, "jumps_to_a_fiber_that_crashes", NULL, IN_FATAL, "pass|skip", ""},
};
// clang-format on

int main(void) {
    return RUN_ROWS(rows);
}
