/* What the reports hold, where they go, and their order. */
#include "support/command.h"
#include "support/scratch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define ONE_CASE "--filter=sigsegv/null-write"

static void json_holds_the_timeline(void **state) {
    (void)state;
    process run =
        crashtest(HANDLER("right", "install"), ("--filter=*/" CRASH_DIVIDE), "--format=json");
    assert_exit(&run, 0);
    json_t *report = report_parse(run.out);
    const json_t *events =
        json_object_get(report_case(report, MODE_DIVIDE "/" CRASH_DIVIDE), "events");
    static const char *const kinds[] = {"ready", "fault", "handler", "resumed", "end"};
    assert_int_equal(json_array_size(events), 5);
    for (size_t i = 0; i < 5; i++)
        assert_string_equal(string_at(json_array_get(events, i), "kind"), kinds[i]);
    const json_t *fault = json_array_get(events, 1);
    assert_string_equal(string_at(fault, "signal"), SIG_DIVIDE);
    assert_string_equal(string_at(fault, "code"), CODE_DIVIDE);
    assert_string_equal(string_at(fault, "address"), string_at(fault, "pc"));
    assert_string_not_equal(string_at(json_array_get(events, 3), "pc"), string_at(fault, "pc"));
    json_decref(report);
    process_free(&run);
}

static void only_verbose_explains_a_pass(void **state) {
    (void)state;
    process brief = crashtest(ONE_CASE);
    assert_matches(brief.out, "^PASS  sigsegv/null-write  SIGSEGV [^\n]*\n\n1 case: 1 passed");
    process verbose = crashtest(ONE_CASE, "--verbose");
    assert_matches(verbose.out, "timeline:.*ct_crash_null_write.*entered the handler.*killed by");
    process_free(&brief);
    process_free(&verbose);
}

static void the_replay_line_runs_in_a_shell(void **state) {
    (void)state;
    assert_int_equal(symlink(SUBJECTS "/libconduct.so", "it's a:lib.so"), 0);
    assert_int_equal(symlink(CRASHTEST, "crashtest"), 0);
    process run = crashtest(ONE_CASE, "--handler=./it's a:lib.so:loops");
    assert_matches(run.out, "replay: ");
    char *line = strstr(run.out, "replay: ") + strlen("replay: ");
    line[strcspn(line, "\n")] = '\0';
    process replay =
        process_run((launch){.argv = WORDS("/bin/sh", "-c", line), .environment = WORDS("PATH=.")});
    assert_exit(&replay, 1);
    assert_matches(replay.out, "^FAIL  sigsegv/null-write  fault loop.*\n1 case: 1 failed");
    process_free(&run);
    process_free(&replay);
}

static void output_replaces_the_file_and_keeps_the_console(void **state) {
    (void)state;
    write_file("report", "old");
    assert_int_equal(symlink("report", "link"), 0);
    process run = crashtest(ONE_CASE, "--format=json", "--output=link");
    assert_exit(&run, 0);
    assert_matches(run.out, "^PASS  sigsegv/null-write");
    char *text = read_file("report");
    json_t *report = report_parse(text);
    assert_verdict(report_case(report, "sigsegv/null-write"), "pass", "SEGV_MAPERR");
    assert_int_equal(scratch_count(), 2);
    json_decref(report);
    free(text);
    process_free(&run);
}

static void output_to_stdout_is_the_report_alone(void **state) {
    (void)state;
    process run = crashtest(ONE_CASE, "--format=json", "--output=/dev/stdout");
    assert_exit(&run, 0);
    json_decref(report_parse(run.out));
    process_free(&run);
}

static void assert_cannot_write(process run, int status, const char *pattern) {
    assert_exit(&run, status);
    assert_matches(run.err, pattern);
    process_free(&run);
}

static void fill_stdout(void) {
    dup2(open("/dev/full", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
}

static void a_report_that_is_lost_is_no_pass(void **state) {
    (void)state;
    assert_cannot_write(crashtest(ONE_CASE, "--output=absent/report"), 2, "No such file");
    assert_cannot_write(crashtest(ONE_CASE, "--output=."), 2, "Is a directory");
    assert_cannot_write(crashtest(ONE_CASE, "--output=/dev/full"), 3, "No space left");
    assert_cannot_write(
        process_run((launch){.argv = WORDS(CRASHTEST, ONE_CASE), .prepare = fill_stdout}), 3,
        "No space left");
}

/* There is room for the console's few lines, but not for the JSON. TSan would map a temporary file
 * that the limit has cut short, unless it can make none. */
static void limit_file_size(void) {
    setenv("TMPDIR", "/dev/null", 1);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){512, 512});
}

static void a_failed_write_keeps_the_old_file(void **state) {
    (void)state;
    write_file("report", "old");
    assert_cannot_write(
        process_run((launch){.argv = WORDS(CRASHTEST, ONE_CASE, "--format=json", "--output=report"),
                             .prepare = limit_file_size}),
        3, "File too large");
    char *text = read_file("report");
    assert_string_equal(text, "old");
    assert_int_equal(scratch_count(), 1);
    free(text);
}

static void one_bad_run_among_repeats_fails_the_case(void **state) {
    (void)state;
    write_file("once", "");
    process run = crashtest(ONE_CASE, HANDLER("setup", "loops_once"), "--repeat=37", "--jobs=3",
                            "--format=json");
    assert_exit(&run, 1);
    json_t *report = report_parse(run.out);
    const json_t *item = report_case(report, "sigsegv/null-write");
    assert_verdict(item, "fail", "^fault loop");
    assert_int_equal(integer_at(json_object_get(item, "runs"), "pass"), 36);
    assert_int_equal(integer_at(json_object_get(item, "runs"), "fail"), 1);
    json_decref(report);
    process_free(&run);
}

/* The first case cannot end until the last has begun, which also takes two jobs. */
static void jobs_overlap_and_results_keep_their_order(void **state) {
    (void)state;
    assert_int_equal(mkfifo("meeting", 0600), 0);
    process run =
        crashtest(HANDLER("conduct", "meets_another_child"), "--jobs=2", "--timeout=60",
                  "--filter=*/abort", "--filter=*/undefined-*", "--filter=*/truncated-mmap");
    assert_exit(&run, 0);
    assert_matches(run.out, "^PASS  sigbus/truncated-mmap [^\n]*\nPASS  sigill/undefined-[^\n]*\n"
                            "PASS  sigabrt/abort [^\n]*\n\n");
    process_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_holds_the_timeline),
        cmocka_unit_test(only_verbose_explains_a_pass),
        scratch_test(the_replay_line_runs_in_a_shell),
        scratch_test(output_replaces_the_file_and_keeps_the_console),
        cmocka_unit_test(output_to_stdout_is_the_report_alone),
        scratch_test(a_report_that_is_lost_is_no_pass),
        scratch_test(a_failed_write_keeps_the_old_file),
        scratch_test(one_bad_run_among_repeats_fails_the_case),
        scratch_test(jobs_overlap_and_results_keep_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
