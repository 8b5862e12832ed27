/* How often an audit starts its program, which adds a byte to a file each time. */
#include "programs/runs.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNTED(...) ON_MARKER, "--", SHELL("echo >>launches; exec \"$@\""), HOST, __VA_ARGS__
#define RIGHT (SUBJECTS "/libright.so")

static void assert_launches(long expected) {
    struct stat status;
    assert_int_equal(stat("launches", &status), 0);
    assert_int_equal(status.st_size, expected);
    unlink("launches");
}

static void a_signal_with_no_handler_needs_no_launch(void **state) {
    (void)state;
    assert_command(SKIPPED, "no handler", "--filter=sig[!u]*/chain-*",
                   COUNTED(RIGHT, "installs_nothing"));
    assert_launches(2); /* to ask who handles what */
}

static void a_handler_that_comes_only_over_another_is_checked(void **state) {
    (void)state;
    assert_command(FAILS, "never called", "--filter=sigbus/chain-*", ON_MARKER, "--", HOST,
                   (SUBJECTS "/libhelpers.so"), "wraps_only_handlers");
}

#define SAME_RUN                                                                                   \
    "--filter=sigbus/truncated-mmap", "--filter=sigbus/keeps-siginfo",                             \
        "--filter=sigbus/recovers-twice"

static void checks_share_a_run_but_repeats_do_not(void **state) {
    (void)state;
    assert_command(PASSES, "2 passed", SAME_RUN, COUNTED(RIGHT, "install"));
    assert_launches(1);
    assert_command(PASSES, "2 passed", SAME_RUN, "--repeat=2", COUNTED(RIGHT, "install"));
    assert_launches(6);
}

static void an_older_baseline_knows_the_check_as_added(void **state) {
    (void)state;
    FILE *baseline = fopen("old.json", "w");
    assert_true(fputs("{\"format\": 1, \"version\": \"0.1.0\", \"cases\": [{\"name\": "
                      "\"sigsegv/errno\", \"verdict\": \"skip\"}]}",
                      baseline) >= 0);
    assert_int_equal(fclose(baseline), 0);
    assert_command(PASSES, "1 added", "--baseline=old.json", "--filter=sigsegv/errno", ON_MARKER,
                   "--", HOST, (SUBJECTS "/librecovery.so"), "spoils_errno");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_signal_with_no_handler_needs_no_launch),
        cmocka_unit_test(a_handler_that_comes_only_over_another_is_checked),
        scratch_test(checks_share_a_run_but_repeats_do_not),
        scratch_test(an_older_baseline_knows_the_check_as_added),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
