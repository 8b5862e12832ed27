/* Right handlers pass every case that this machine and build can show. */
#include "support/command.h"

#define STEPPED_OVER CODE_DIVIDE " at `" DIVIDE_MNEMONIC " .*resumed"

static const accepted_skip skips[] = {
    {WRAPPED_CASES, WRAPPED_REASON},
    {"sigsegv/pkey", "no memory protection keys"},
#ifdef __aarch64__
    SKIPS_OF_AARCH64,
    {"sig@(ill|trap)/@(advance|registers)", "steps over no"},
#endif
    {"@(sigabrt/double-free|sigsegv/heap-locked)", "a sanitizer replaces the allocator"},
    {"sigsys/!(recovers-twice)", "cannot install a seccomp filter"},
    {"sigsys/recovers-twice", "survives none|cannot install a seccomp filter"},
    {BY_PROCESSOR("!(sigfpe)", "*") "/recovers-twice", "survives none"},
    {"sanitizer/*", "this build has no [A-Za-z]+Sanitizer"},
    {"sigusr2/@(dump|allocating)", "own counters; run it without --handler"},
    {"sigusr2/@(restart|chain-*)", "no handler for SIGUSR2"},
    {"async/@(own-children|late-tick)",
     "SIGUSR2 (tells of no child|is no tick)|no signal besides faults"},
    {"async/*", "handles no signal besides faults"},
    {"copy/*", "checks a copy routine, not handlers"},
    {NULL, NULL},
};

static void assert_steps_over_each_encoding(const json_t *report) {
    assert_verdict(report_case(report, MODE_DIVIDE "/" CRASH_DIVIDE), "pass", STEPPED_OVER);
    assert_verdict(report_case(report, MODE_DIVIDE "/registers"), "pass", "");
    assert_verdict(report_case(report, MODE_DIVIDE "/recovers-twice"), "pass", "");
    const json_t *encodings =
        json_object_get(report_case(report, MODE_DIVIDE "/advance"), "encodings");
    assert_true(integer_at(encodings, "tried") > BY_PROCESSOR(3188, 20));
    assert_int_equal(integer_at(encodings, "wrong"), 0);
}

static void assert_all_pass(process run, bool steps_over) {
    assert_exit(&run, 0);
    json_t *report = report_parse(run.out);
    assert_passed_or_accepted(report, skips);
    if (steps_over)
        assert_steps_over_each_encoding(report);
    else
        assert_verdict(report_case(report, MODE_DIVIDE "/" CRASH_DIVIDE), "pass",
                       "killed by SIGILL");
    json_decref(report);
    process_free(&run);
}

static void the_projects_own_handlers_pass(void **state) {
    (void)state;
    assert_all_pass(crashtest("--format=json", "--skip=copy/*"), BY_PROCESSOR(true, false));
}

static void an_independent_handler_passes(void **state) {
    (void)state;
    assert_all_pass(crashtest("--format=json", HANDLER("right", "install"),
                              "--thread-init=init_thread", "--uninstall=uninstall"),
                    true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_projects_own_handlers_pass),
        cmocka_unit_test(an_independent_handler_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
