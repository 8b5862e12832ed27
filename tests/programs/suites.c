/* Suite files that are sound. */
#include "programs/runs.h"

#include <stdio.h>
#include <stdlib.h>

static int put_programs_in_path(void **state) {
    (void)state;
    char *path = NULL;
    if (asprintf(&path, PROGRAMS ":%s", getenv("PATH")) < 0)
        return -1;
    int result = setenv("PATH", path, 1);
    free(path);
    return result;
}

static void format_1_still_opens(void **state) {
    (void)state;
    process run = crashtest("suite", "--format=json", (FIXTURES "/format-1.yaml"));
    assert_exit(&run, PASSES);
    json_t *report = report_parse(run.out);
    char *names = report_names(report);
    assert_string_equal(names, "injected/null-write injected/int-div by itself "
                               "survives/undefined-instruction surroundings absent known/abort ");
    assert_verdict(report_case(report, "injected/null-write"), "pass", "SIGSEGV");
    assert_verdict(report_case(report, "injected/int-div"), BY_PROCESSOR("pass", "skip"),
                   BY_PROCESSOR("SIGFPE", "does not fault"));
    assert_verdict(report_case(report, "by itself"), "pass", "write_null");
    assert_verdict(report_case(report, "survives/undefined-instruction"), "pass", "survived");
    assert_verdict(report_case(report, "surroundings"), "pass", "status 0");
    assert_verdict(report_case(report, "absent"), "skip", "requires crashtest-absent");
    assert_verdict(report_case(report, "known/abort"), "fail", "status 3");
    assert_int_equal(scratch_count(), 0);
    free(names);
    json_decref(report);
    process_free(&run);
}

static void a_file_from_windows_opens(void **state) {
    (void)state;
    write_file("a.yaml", "\xef\xbb\xbfScenarios:\r\n- Name: one\r\n  COMMAND: [actor, abort]\r\n"
                         "  expect-signal: abrt\r\n");
    assert_command(PASSES, "PASS +one ", "suite", "a.yaml");
}

static void a_known_failure_hides_no_error(void **state) {
    (void)state;
    write_file("a.yaml", "defaults: {known-failure: a bug, expect-death: true}\nscenarios:\n"
                         "- {name: mended, command: [actor, abort]}\n"
                         "- {name: broken, command: [actor], crash: abort}\n");
    assert_command(PASSES, "mended, so drop", "suite", "--filter=mended", "a.yaml");
    assert_command(IN_ERROR, "never went in", "suite", "a.yaml");
}

static void files_may_share_a_name_and_have_their_own_folders(void **state) {
    (void)state;
    const char *text = "scenarios: [{name: same, command: [./program], expect-exit: 0, "
                       "artifacts: kept}]";
    assert_shell("mkdir a b; ln -s /usr/bin/true a/program; ln -s /usr/bin/false b/program");
    write_file("a/s.yaml", text);
    write_file("b/s.yaml", text);
    assert_command(FAILS, "PASS +same .*FAIL +b/s.yaml:same .*artifacts: b/kept/", "suite",
                   "a/s.yaml", "b/s.yaml");
    assert_command(FAILS, "artifacts: here/", "suite", "--artifacts=here", "b/s.yaml");
}

static void a_baseline_tells_namesakes_apart(void **state) {
    (void)state;
#define VM(status) "scenarios: [{name: vm, command: [sh], expect-exit: " #status "}]"
#define AGAINST(baseline) "suite", ("--baseline=" baseline)
    write_file("a.yaml", VM(1));
    write_file("b.yaml", VM(0));
    write_file("c.yaml", VM(1));
    assert_command(FAILS, "1 failed", "suite", "--format=json", "--output=new", "a.yaml", "b.yaml");
    write_file("old", "{\"format\": 1, \"cases\": [{\"name\": \"vm\", \"verdict\": \"fail\"},"
                      "{\"name\": \"b.yaml:vm\", \"verdict\": \"pass\"}]}");
    assert_command(PASSES, "1 known\n", AGAINST("old"), "a.yaml", "b.yaml");
    assert_command(PASSES, "1 known\n", AGAINST("new"), "b.yaml", "./a.yaml");
    assert_command(FAILS, "1 new failure", AGAINST("new"), "c.yaml");
    write_file("b.yaml", VM(1));
    assert_command(FAILS, "1 new failure", AGAINST("old"), "./b.yaml");
    assert_command(FAILS, "1 new failure", AGAINST("new"), "b.yaml");
    assert_shell("mkdir moved; mv a.yaml b.yaml moved");
    assert_command(PASSES, "1 known", AGAINST("new"), "moved/a.yaml");
    assert_command(FAILS, "1 new failure", AGAINST("new"), "moved/b.yaml");
    assert_command(FAILS, "1 new failure", AGAINST("old"), "moved/b.yaml");
}

static void a_baseline_knows_a_name_that_cannot_be_printed(void **state) {
    (void)state;
    write_file("a.yaml", "scenarios: [{name: \"a\\e\", command: [sh], expect-exit: 1}]");
    assert_command(FAILS, "1 failed", "suite", "--format=json", "--output=old", "a.yaml");
    assert_command(PASSES, "1 known", AGAINST("old"), "a.yaml");
}

/* Each waits for the other at a pipe. */
static void scenarios_run_in_parallel(void **state) {
    (void)state;
    assert_shell("mkfifo meeting");
    write_file("a.yaml", "defaults: {expect-exit: 0}\nscenarios:\n"
                         "- {name: one, command: [sh, -c, echo >meeting]}\n"
                         "- {name: two, command: [cat, meeting]}\n");
    assert_command(PASSES, "2 passed", "suite", "--jobs=2", "a.yaml");
}

/* Side by side, the first would be let through the pipe, and take the second's file for its own. */
static void one_scenario_never_takes_anothers_file(void **state) {
    (void)state;
    assert_shell("mkfifo meeting");
    write_file("a.yaml",
               "defaults: {expect-exit: 0, expect-file: 'log:fatal', timeout: 0.3}\nscenarios:\n"
               "- {name: idle, command: [cat, meeting]}\n"
               "- {name: writer, command: [sh, -c, echo fatal >log; echo >meeting]}\n");
    assert_command(FAILS, "FAIL +idle [^\n]*wrote none", "suite", "--jobs=2", "a.yaml");
}

/* If each case worked the defaults out again, this would outlast the test's time limit. */
static void heavy_defaults_are_read_once(void **state) {
    (void)state;
    enum { PATTERNS = 32, BRANCHES = 400, ARGUMENTS = 1000, SCENARIOS = 10000 };
    FILE *file = fopen("a.yaml", "w");
    assert_non_null(file);
    (void)fputs("defaults:\n  expect-stdout:\n", file);
    for (int i = 0; i < PATTERNS * BRANCHES; i++)
        (void)fprintf(file, i % BRANCHES ? "|%d" : "\n  - %d", i);
    (void)fputs("\n  requires: crashtest-absent\n  command: [actor", file);
    for (int i = 0; i < ARGUMENTS; i++)
        (void)fputs(", word", file);
    (void)fputs("]\nscenarios:\n", file);
    for (int i = 0; i < SCENARIOS; i++)
        (void)fprintf(file, "- name: s%d\n", i);
    assert_int_equal(fclose(file), 0);
    assert_command(SKIPPED, "s9999", "suite", "--filter=s9999", "a.yaml");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(format_1_still_opens),
        scratch_test(a_file_from_windows_opens),
        scratch_test(a_known_failure_hides_no_error),
        scratch_test(files_may_share_a_name_and_have_their_own_folders),
        scratch_test(a_baseline_tells_namesakes_apart),
        scratch_test(a_baseline_knows_a_name_that_cannot_be_printed),
        scratch_test(scenarios_run_in_parallel),
        scratch_test(one_scenario_never_takes_anothers_file),
        scratch_test(heavy_defaults_are_read_once),
    };
    return cmocka_run_group_tests(tests, put_programs_in_path, NULL);
}
