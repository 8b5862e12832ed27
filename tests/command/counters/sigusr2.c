/* Each check of --mode=sigusr2 passes what is right, and can fail. */
#include "command/expectation.h"
#include "support/command.h"

#include <stdio.h>
#include <string.h>

static const expectation subjects[] = {
    {"usr2:install", "sigusr2/[rc]*", "pass", "restarts|called once"},
    {"usr2:install", "sigusr2/[ad]*", "skip", "own counters"},
    {"right:install", "sigusr2/[rc]*", "skip", "no handler for SIGUSR2"},
    {"usr2:interrupts", "sigusr2/restart", "fail", "EINTR.*SA_RESTART"},
    {"usr2:swallows", "sigusr2/chain-*", "fail", "was not called"},
    {"usr2:chains_twice", "sigusr2/chain-*", "fail", "more than once"},
    {"usr2:raises_again", "sigusr2/chain-siginfo", "fail", "original siginfo"},
    {"usr2:raises_again", "sigusr2/restart", "skip", "ends the process"},
};

static void assert_flaw_fails(const char *flaw, const char *name, const char *pattern) {
    char setting[64];
    char filter[64];
    (void)snprintf(setting, sizeof setting, "FLAW=%s", flaw);
    (void)snprintf(filter, sizeof filter, "--filter=%s", name);
    const char *timeout = strstr(pattern, "hang") ? "--timeout=1" : "--timeout=60";
    process run =
        process_run((launch){.argv = WORDS(WRONG_COUNTERS, filter, timeout, "--format=json"),
                             .environment = WORDS(setting)});
    json_t *report = report_parse(run.out);
    assert_verdict(report_case(report, name), "fail", pattern);
    assert_exit(&run, 1);
    json_decref(report);
    process_free(&run);
}

static void wrong_counters_fail(void **state) {
    (void)state;
    assert_flaw_fails("narrow", "sigusr2/dump", "\"events: 4294967296\", but has \"events: 0\"");
    assert_flaw_fails("silent", "sigusr2/dump", "\"contexts: 0\", but has \"\"");
    assert_flaw_fails("allocates", "sigusr2/dump", "(allocator: |signal-unsafe).*malloc");
    assert_flaw_fails("absent", "sigusr2/dump", "installed no handler");
    assert_flaw_fails("twice", "sigusr2/dump", "followed by \"contexts: 0\"");
    assert_flaw_fails("dies", "sigusr2/dump", "to go on, but it .*SIGUSR2");
    assert_flaw_fails("narrow", "sigusr2/allocating", "but has \"events: 0\"");
    assert_flaw_fails("main-thread-only", "sigusr2/allocating", "^hang");
    assert_flaw_fails("interrupts", "sigusr2/restart", "EINTR");
    assert_flaw_fails("unchained", "sigusr2/chain-siginfo", "was not called");
    assert_flaw_fails("unchained", "sigusr2/chain-plain", "was not called");
}

static void the_projects_counters_pass_under_both_observers(void **state) {
    (void)state;
    static const char *const observers[] = {"CRASHTEST_OBSERVER", "CRASHTEST_OBSERVER=recorder"};
    for (size_t i = 0; i < 2; i++) {
        process run = process_run((launch){.argv = WORDS(CRASHTEST, "--mode=sigusr2"),
                                           .environment = WORDS(observers[i])});
        assert_exit(&run, 0);
        assert_matches(run.out, "5 cases: 5 passed|needs the tracer.*4 passed, 1 skipped");
        process_free(&run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_counters_fail),
        cmocka_unit_test(the_projects_counters_pass_under_both_observers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) | RUN_EXPECTATIONS(subjects);
}
