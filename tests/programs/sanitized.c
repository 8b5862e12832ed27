/* Programs built with AddressSanitizer, whose leak check cannot run under a tracer. */
#include "programs/runs.h"

static const char *const wrappers[] = {"exec \"$@\"", "\"$@\"; exit 0", "\"$@\" | cat", NULL};

static void a_clean_program_is_clean(void **state) {
    (void)state;
    for (const char *const *wrapper = wrappers; *wrapper; wrapper++) {
        assert_run(PASSES, "status 0", "--expect-exit=0", "--", SHELL(*wrapper), ASAN_ACTOR);
        assert_run(PASSES, "status 0", "--expect-exit=0", "--", SHELL(*wrapper), ASAN_ACTOR,
                   "thread=other", "exit=0");
    }
}

static void a_finding_fails_unless_it_is_expected(void **state) {
    (void)state;
    for (const char *const *wrapper = wrappers; *wrapper; wrapper++) {
#define BUGGY(step) "--", SHELL(*wrapper), ASAN_ACTOR, step
        assert_run(FAILS, "unexpected finding.*leak", "--expect-exit=0", BUGGY("leak"));
        assert_run(PASSES, "leak", "--expect-sanitizer=leak", BUGGY("leak"));
        assert_run(FAILS, "unexpected finding", "--expect-death", BUGGY("use-freed"));
        assert_run(PASSES, "heap-use", "--expect-sanitizer=use-after-free", BUGGY("use-freed"));
    }
    assert_run(PASSES, "leak", "--expect-sanitizer=leak", "--", SHELL("\"$@\" >&2 & wait"),
               ASAN_ACTOR, "leak");
}

static void a_redirected_report_is_read_or_missed_openly(void **state) {
    (void)state;
    assert_run(FAILS, "unexpected finding", "--expect-death", "--", SHELL("\"$@\" 2>&1"),
               ASAN_ACTOR, "use-freed");
    assert_run(PASSES, "status 0", "--expect-exit=0", "--", SHELL("\"$@\" 2>&1"), ASAN_ACTOR);
    assert_run(SKIPPED, "may have been missed", "--expect-death", "--", ASAN_ACTOR, "silence",
               "use-freed");
}

static void its_report_of_our_fault_ends_in_an_exit(void **state) {
    (void)state;
    for (const char *const *wrapper = wrappers; *wrapper; wrapper++) {
#define IDLES                                                                                      \
    "--crash=null-write", ON_MARKER, "--", SHELL(*wrapper), ASAN_ACTOR, "say=READY", "idle"
        assert_run(PASSES, "status 1", "--expect-exit=1", "--expect-stderr=SEGV on", IDLES);
        assert_run(FAILS, "exited with status 1", "--expect-killed-by=segv", IDLES);
    }
}

static void an_exit_through_the_leak_check_is_still_its_own(void **state) {
    (void)state;
#define EXITS(script) "--", SHELL(script), ASAN_ACTOR, "handle=exit"
    for (const char *const *wrapper = wrappers; *wrapper; wrapper++) {
        assert_run(PASSES, "status 7", "--expect-exit=7", ("--crash=" CRASH_DIVIDE), ON_MARKER,
                   EXITS(*wrapper), "say=READY", "idle");
        assert_run(FAILS, "status 7", "--expect-exit=0", EXITS(*wrapper), "divide");
    }
    assert_run(PASSES, "status 7", "--expect-exit=7", ("--crash=" CRASH_DIVIDE), ON_MARKER,
               EXITS("\"$@\" & exit 0"), "say=READY", "idle");
}

/* As when its SIGCHLD is merged with that of the next command in a pipeline. */
static void a_wrapper_need_not_take_its_sigchld(void **state) {
    (void)state;
    need_python();
#define BLOCKS(wait)                                                                               \
    ("import os, signal, sys; signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD]); "        \
     "child = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]); " wait)
    const char *const scripts[] = {BLOCKS("os.wait()"),
                                   BLOCKS("os.waitid(os.P_PID, child, os.WEXITED)")};
    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++)
        assert_run(PASSES, "status 7", "--expect-exit=7", "--", "python3", "-c", scripts[i],
                   ASAN_ACTOR, "handle=exit", "divide");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clean_program_is_clean),
        cmocka_unit_test(a_finding_fails_unless_it_is_expected),
        cmocka_unit_test(a_redirected_report_is_read_or_missed_openly),
        cmocka_unit_test(its_report_of_our_fault_ends_in_an_exit),
        cmocka_unit_test(an_exit_through_the_leak_check_is_still_its_own),
        cmocka_unit_test(a_wrapper_need_not_take_its_sigchld),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
