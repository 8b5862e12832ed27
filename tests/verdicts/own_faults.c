/* A handler that dies of its own fault fails, and the reason says where. */
#include "verdicts/rows.h"

#include "support/wrappers.h"

#define OWN_FAULT_IN(function) "its own fault.*" function "|" function ".*its own fault"

// clang-format off
/* TSan ignores SA_NODEFER, so wherever this build's code runs the handler, a nested fault kills. */
#define NESTING(setup, verdict, pattern) \
    {PROGRAM | INJECTED | RUN, setup, NULL, NULL, verdict, pattern}, \
    {LIBRARY | DEATH, setup, NULL, NULL, IF_TSAN("fail", verdict), IF_TSAN("its own fault", pattern)}

static const row rows[] = {
    {EVERY_WAY, "crashes", NULL, NULL, "fail", OWN_FAULT_IN("read_missing_name")},
    {EVERY_WAY, "crashes_on_the_threads_stack", NULL, NULL, "fail", OWN_FAULT_IN("read_missing_name")},
    {EVERY_WAY, "crashes_after_a_reset", NULL, NULL, "fail", OWN_FAULT_IN("read_missing_name")},
    {EVERY_WAY, "crashes_by_another_signal", NULL, NULL, "fail", OWN_FAULT_IN("read_truncated_log")},
    {EVERY_WAY, "crashes_in_a_callee", NULL, NULL, "fail", OWN_FAULT_IN("write_elsewhere")},
    {EVERY_WAY, "crashes_in_libc", NULL, NULL, "fail", "its own fault"},
    {EVERY_WAY, "crashes_on_the_same_address", NULL, NULL, "fail", OWN_FAULT_IN("dump_the_address")},
    {BODIES, "crashes_on_the_same_instruction", NULL, NULL, "fail", OWN_FAULT_IN("write_null")},
    {EVERY_WAY, "crashes_in_bare_code", NULL, NULL, "fail", OWN_FAULT_IN("bare_handler")},
    {EVERY_WAY, "crashes_in_bare_code_on_the_threads_stack", NULL, NULL, "fail", OWN_FAULT_IN("bare_handler")},
    NESTING("crashes_after_a_probe", "fail", OWN_FAULT_IN("write_elsewhere")),

    {BODIES, "crashes_on_another_stack", NULL, NULL, "fail|skip", "its own fault|cannot tell"},
    {EVERY_WAY, "smashes_its_return_address", NULL, NULL, "fail", "0x[0-9]*4140"},

    /* The status is the one that a right handler would leave. */
    {INJECTED | BODIES, "crashes", NULL, "--expect-killed-by=SIGSEGV", "fail", "its own fault"},

    {LIBRARY | DEATH | RECORDED, "crashes", NULL, NULL, NO_PASS, ""},
    {LIBRARY | DEATH | RECORDED, "crashes_on_the_threads_stack", NULL, NULL, NO_PASS, ""},
    {LIBRARY | DEATH | RECORDED, "crashes_after_a_reset", NULL, NULL, NO_PASS, ""},
    {LIBRARY | DEATH | RECORDED, "crashes_by_another_signal", NULL, NULL, NO_PASS, ""},
    {LIBRARY | DEATH | RECORDED, "crashes_on_the_same_address", NULL, NULL, NO_PASS, ""},
    {LIBRARY | DEATH | RECORDED, "crashes_in_bare_code", NULL, NULL, NO_PASS, ""},

    /* These end the process on purpose. */
    {EVERY_WAY, "aborts", NULL, NULL, "pass", ""},
    {EVERY_WAY, "raises", NULL, NULL, "pass", ""},
    {EVERY_WAY, "queues_the_siginfo", NULL, NULL, "pass", ""},
    {EVERY_WAY, "queues_the_siginfo_unblocked", NULL, NULL, "pass", ""},
    {EVERY_WAY, "returns_to_the_fault", NULL, NULL, "pass", ""},
    {EVERY_WAY, "traps", NULL, NULL, "pass", ""},
    {EVERY_WAY, "breaks", NULL, NULL, "pass", ""},
    {LIBRARY | DEATH | RECORDED, "aborts", NULL, NULL, "pass", ""},
    {LIBRARY | DEATH | RECORDED, "returns_to_the_fault", NULL, NULL, "pass", ""},

    /* These outlive a nested fault. */
    NESTING("probes_by_a_jump", "pass", ""),
    NESTING("probes_by_a_fix_up", "pass", ""),
    NESTING("mends_a_nested_fault", "pass", ""),
    NESTING("exits_on_a_nested_fault", "pass", ""),
    NESTING("aborts_on_a_nested_fault", "pass", ""),
};
// clang-format on

int main(void) {
    return RUN_ROWS(rows);
}
