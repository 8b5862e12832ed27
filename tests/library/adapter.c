/* assert_crash and assert_survives. */
#include "library/bodies.h"
#include "library/expect.h"
#include "library/groups.h"
#include "support/process.h"
#include "support/scratch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct sigaction before_the_vm;

static void report_and_chain(int signo, siginfo_t *info, void *context) {
    static const char report[] = "fatal: bad load at pc 0\n";
    (void)!write(STDERR_FILENO, report, sizeof report - 1);
    before_the_vm.sa_handler(signo);
}

static void vm_with_a_handler_that_chains_to_cmockas(void **state) {
    assert_crash(divide_by_zero(NULL), ct_signal(DIVIDE_SIGNAL), ct_code(DIVIDE_CODE));

    sigaction(SIGSEGV, NULL, &before_the_vm);
    install(SIGSEGV, report_and_chain, 0);
    install(DIVIDE_SIGNAL, skip_divide, 0);
    assert_crash(write_null(NULL), ct_keep_handlers(), ct_address(NULL),
                 ct_stderr("fatal: .* at pc"));
    assert_survives(divide_by_zero(NULL), ct_keep_handlers(), ct_signal(DIVIDE_SIGNAL),
                    ct_resumes());
}

static void allocate_and_chain(int signo, siginfo_t *info, void *context) {
    void *volatile block = malloc(1);
    free(block);
    before_the_vm.sa_handler(signo);
}

static void only_cmockas_own_allocations_in_a_handler_are_excused(void **state) {
    sigaction(SIGSEGV, NULL, &before_the_vm);
    install(SIGSEGV, allocate_and_chain, 0);
    expect(IF_TSAN(CT_FAIL, CT_PASS), IF_TSAN("signal-unsafe-call.* allocate_and_chain", ""),
           write_null, ct_keep_handlers(), ct_killed_by(SIGSEGV));
}

static void statement_runs_only_in_the_child(void **state) {
    int runs = 0;
    int evaluations = 0;
    assert_crash(runs++; exit(runs), ct_exits(++evaluations));
    assert_survives(runs++);
    assert_int_equal(runs, 0);
    assert_int_equal(evaluations, 1);
}

static void be_talkative(void) {
    for (int line = 1; line <= 40; line++)
        printf("line %d of a long goodbye, which %s\n", line, "cmocka has no room for at 100%s");
}

enum { FIRST_SPECIMEN_LINE = __LINE__ + 2, SPECIMEN_LINES = 4 };
static void survivor(void **state) {
    assert_crash(do_nothing(NULL));
}

static void long_failure(void **state) {
    assert_survives(be_talkative(); write_null(NULL));
}

static void bad_clause(void **state) {
    assert_crash(write_null(NULL), ct_stderr("("));
}

static void inner_assertion(void **state) {
    assert_crash(assert_true(1 > 2));
}

static void unseen(void **state) {
    assert_crash(install_skip_divide(NULL); abort(), ct_signal(SIGABRT));
    (void)fputs("went on after the skip\n", stderr);
}

static int set_up_unseen(void **state) {
    unseen(state);
    return 0;
}

static void after_a_skip(void **state) {}

static void last_specimen(void **state) {
    assert_crash(write_null(NULL));
    FILE *log = fopen(getenv("SPECIMEN_LOG"), "a");
    assert_non_null(log);
    assert_int_equal(fputs("ran\n", log) >= 0 && fclose(log) == 0, 1);
}

int run_specimens(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(survivor),      cmocka_unit_test(long_failure),
        cmocka_unit_test(bad_clause),    cmocka_unit_test(inner_assertion),
        cmocka_unit_test(unseen),        cmocka_unit_test_setup(after_a_skip, set_up_unseen),
        cmocka_unit_test(last_specimen),
    };
    return cmocka_run_group_tests_name("specimens", tests, NULL, NULL);
}

/* Under the recorder, so that one of them skips. */
static process report_on_specimens(const char *format) {
    process specimens =
        process_run((launch){.argv = WORDS(program_invocation_name, "specimens"),
                             .environment = WORDS("CRASHTEST_OBSERVER=recorder", "SPECIMEN_LOG=log",
                                                  "CMOCKA_ERROR_OUTPUT=stderr", format)});
    assert_exit(&specimens, 1);
    char *log = read_file("log");
    assert_string_equal(log, "ran\n");
    free(log);
    return specimens;
}

static void assert_reported(const char *report, const char *message, int specimen) {
    char pattern[256];
    (void)snprintf(pattern, sizeof pattern, "%s.*adapter.c:%d: error", message,
                   FIRST_SPECIMEN_LINE + SPECIMEN_LINES * specimen);
    assert_matches(report, pattern);
}

static void assert_all_reported(const char *report) {
    assert_reported(report, "do_nothing\\(NULL\\)\nexpected the child to die", 0);
    assert_reported(report, "expected that the child returned", 1);
    assert_reported(report, "error: bad ct_stderr", 2);
    assert_reported(report, "assertion failed in the body: 1 > 2", 3);
}

static void console_has_each_failure_once_at_its_line(void **state) {
    process specimens = report_on_specimens("CMOCKA_MESSAGE_OUTPUT=stdout");
    assert_all_reported(specimens.err);
    assert_matches(specimens.err, "line 40 of a long goodbye[^\n]*100%s\nbacktrace: write_null");
    assert_no_match(specimens.err, "line 38 |line 40 .*line 40 ");
    assert_matches(specimens.err, "went on after the skip");
    assert_matches(specimens.err, "adapter.c:[0-9]+: skipped: the recorder");
    assert_matches(specimens.out, "SKIPPED \\] unseen");
    assert_matches(specimens.err, " 4 FAILED TEST");
    process_free(&specimens);
}

static void xml_has_them_too(void **state) {
    process specimens = report_on_specimens("CMOCKA_MESSAGE_OUTPUT=xml");
    assert_all_reported(specimens.out);
    assert_matches(specimens.out, "^<\\?xml.*failures=\"4\" errors=\"0\" skipped=\"2\"");
    process_free(&specimens);
}

int test_adapter(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vm_with_a_handler_that_chains_to_cmockas),
        cmocka_unit_test(only_cmockas_own_allocations_in_a_handler_are_excused),
        cmocka_unit_test(statement_runs_only_in_the_child),
        scratch_test(console_has_each_failure_once_at_its_line),
        scratch_test(xml_has_them_too),
    };
    return cmocka_run_group_tests_name("adapter", tests, NULL, NULL);
}
