/* --shard, and Bazel's variables. */
#include "support/command.h"
#include "support/scratch.h"

#include <unistd.h>

#define FIVE                                                                                       \
    "--filter=*/null-*", "--filter=*/read-only-write", "--filter=*/exec-data", "--format=json"

static void expect_names(process run, const char *names) {
    assert_exit(&run, 0);
    json_t *report = report_parse(run.out);
    char *found = report_names(report);
    assert_string_equal(found, names);
    free(found);
    json_decref(report);
    process_free(&run);
}

static void each_case_is_in_one_shard(void **state) {
    (void)state;
    expect_names(crashtest(FIVE, "--shard=1/3"), "sigsegv/null-read sigsegv/read-only-write ");
    expect_names(crashtest(FIVE, "--shard=2/3"), "sigsegv/null-write sigsegv/exec-data ");
    expect_names(crashtest(FIVE, "--shard=3/3"), "sigsegv/null-call ");
    expect_names(crashtest(FIVE, "--shard=6/6"), "");
}

static void bazel_counts_from_zero_and_wants_a_sign(void **state) {
    (void)state;
    const char *const *bazel =
        WORDS("TEST_TOTAL_SHARDS=3", "TEST_SHARD_INDEX=2", "TEST_SHARD_STATUS_FILE=status");
    expect_names(process_run((launch){WORDS(CRASHTEST, FIVE), .environment = bazel}),
                 "sigsegv/null-call ");
    assert_int_equal(access("status", F_OK), 0);
    expect_names(process_run((launch){WORDS(CRASHTEST, FIVE, "--shard=1/5"), .environment = bazel}),
                 "sigsegv/null-read ");
}

static void a_program_does_not_inherit_them(void **state) {
    (void)state;
    expect_names(
        process_run((launch){WORDS(CRASHTEST, "run", "--format=json", "--expect-exit=1", "--",
                                   "printenv", "TEST_TOTAL_SHARDS"),
                             .environment = WORDS("TEST_TOTAL_SHARDS=2", "TEST_SHARD_INDEX=0")}),
        "run/command ");
}

static void a_bad_shard_is_bad_usage(void **state) {
    (void)state;
    for (const char *const *flag = WORDS("--shard=0/2", "--shard=3/2", "--shard=1", "--shard=1/0",
                                         "--shard=-1/2", "--shard=1/2x");
         *flag; flag++) {
        process run = crashtest(*flag);
        assert_exit(&run, 2);
        assert_matches(run.err, "from 1 to N");
        process_free(&run);
    }
    process run = process_run((launch){
        WORDS(CRASHTEST), .environment = WORDS("TEST_TOTAL_SHARDS=2", "TEST_SHARD_INDEX=2")});
    assert_exit(&run, 2);
    assert_matches(run.err, "TEST_SHARD_INDEX");
    process_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_case_is_in_one_shard),
        scratch_test(bazel_counts_from_zero_and_wants_a_sign),
        cmocka_unit_test(a_program_does_not_inherit_them),
        cmocka_unit_test(a_bad_shard_is_bad_usage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
