/* The example suites, on the real runtimes. */
#include "programs/runs.h"
#include "support/processor.h"

static void assert_all_pass(const char *suite) {
    assert_shell("cp '" RUNTIMES "'/* .");
    size_t files = scratch_count();
    process run = process_run(
        (launch){.argv = WORDS(CRASHTEST, "suite", suite), .environment = WORDS("TMPDIR=.")});
    assert_exit(&run, PASSES);
    assert_matches(run.out, BY_PROCESSOR("5 cases: 5 passed", "5 cases: 4 passed, 1 skipped"));
    assert_int_equal(scratch_count(), files);
    process_free(&run);
}

static void openjdk_writes_its_error_log(void **state) {
    (void)state;
    assert_all_pass("openjdk.yaml");
}

static void python_prints_its_traceback(void **state) {
    (void)state;
    assert_all_pass("python.yaml");
}

/* Their other scenarios are wrong claims, or take too long to run here. */
static void openjdk_survives_what_it_should(void **state) {
    (void)state;
    assert_command(PASSES, "2 passed", "suite", "--filter=openjdk-null-check",
                   "--filter=openjdk-second-fault/*", (RUNTIMES "/openjdk-paths.yaml"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(openjdk_writes_its_error_log),
        scratch_test(openjdk_survives_what_it_should),
        scratch_test(python_prints_its_traceback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
