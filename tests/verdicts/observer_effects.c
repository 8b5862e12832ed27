/* crashtest finds the subject that was meant, does not change it, and says what it cannot see. */
#include "verdicts/rows.h"

#define AS_USER(ways) ((ways) | UNPRIVILEGED)

// clang-format off
static const row rows[] = {
    {LIBRARY, "forks", NULL, "--filter=sigsegv/altstack-size --repeat=5", "pass", ""},

    /* The handler would exit with 9. */
    {INJECTED, "reports", "idle_with_all_blocked", "--expect-stderr=report", "fail", "blocked"},
    {INJECTED, "reports", "idle_on_a_thread_that_blocks", "--expect-exit=9", "fail", "blocked"},
    {INJECTED, "reports", "idle_with_all_blocked", "--expect-killed-by=SIGSEGV", "pass", ""},
    {INJECTED, "reports", "idle_on_a_thread_that_blocks", "--thread=main --expect-exit=9", "pass", ""},

    {PIPED, "reports", NULL, "--expect-stderr=report --expect-exit=9", "pass", ""},

    {INJECTED | RUN, "installs_in_cxx", NULL, "--expect-handler=on_fault", "pass", ""},
    {INJECTED | RUN, "installs_in_cxx", NULL, "--expect-handler=vm::on_fault", "pass", ""},
    {RUN, "installs_in_cxx", NULL, "--expect-handler=fault", NO_PASS, ""},
    {RUN, "installs_in_cxx", NULL, "--expect-handler=on_other_fault", "fail", ""},

    {BODIES, "nothing", "break_if_debugged_and_exit", "--expect-exit=2", "pass", ""},
    {BODIES, "nothing", "break_if_debugged", "--expect-death", NO_PASS, ""},
    {BODIES, "nothing", "break_if_debugged", "--expect-killed-by=SIGTRAP", NO_PASS, ""},
    {BODIES, "nothing", "raise_if_debugged", "--expect-death", NO_PASS, ""},
    {BODIES, "nothing", "break_here", "--expect-killed-by=SIGTRAP", "pass", ""},
    {BODIES, "nothing", "break_even_if_not_debugged", "--expect-killed-by=SIGTRAP", "pass", ""},

    /* Each claim is true. Root could read the program all the same. */
    {AS_USER(INJECTED), "hides_and_reports", NULL, "--expect-exit=9 --timeout=2", "skip|error", "cannot read"},
    {AS_USER(PROGRAM), "hides_and_reports", NULL, "--filter=sigsegv/null-write --timeout=2", "skip|error", "cannot read"},
    {AS_USER(RUN), "hides_and_reports", NULL, "--expect-function=write_null", "skip|error", "cannot read"},
    {AS_USER(RUN), "hides_and_steps_over", NULL, "--expect-resumes", "skip|error", "cannot read"},
    {AS_USER(RUN), "hides_and_reports", NULL, "--expect-exit=9 --expect-stderr=report", "pass", ""},
    {AS_USER(RUN), "hides_and_reports", NULL, "--expect-handler=report_and_exit", "pass|skip|error", ""},
};
// clang-format on

int main(void) {
    return RUN_ROWS(rows);
}
