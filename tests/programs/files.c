/* --expect-file sees only what the run wrote, and folders are made, kept and removed as asked. */
#include "programs/runs.h"

#include <stdlib.h>

#define WRITES(script) "--expect-exit=0", "--expect-file=*.log:fatal", "--", SHELL(script)

static void an_old_file_does_not_count(void **state) {
    (void)state;
    write_file("old.log", "fatal\n");
    write_file("hidden.txt", "fatal\n");
    assert_run(FAILS, "older ones do not count", WRITES("cat old.log"));
    assert_run(FAILS, "older text does not count", WRITES("touch old.log"));
    assert_run(FAILS, "older text does not count", WRITES("touch -m old.log; touch -m old.log"));
    assert_run(FAILS, "older text does not count", WRITES("truncate -s 7 old.log"));
    assert_run(FAILS, "older text does not count", WRITES("truncate -s 5 old.log"));
    assert_run(FAILS, "older ones do not count", WRITES(": >>old.log; chmod 600 old.log"));
    assert_run(FAILS, "wrote none", WRITES("mv old.log new.log"));
    assert_run(FAILS, "wrote none", WRITES("ln -s hidden.txt link.log"));
    assert_run(FAILS, "wrote none", WRITES("rm link.log; mv hidden.txt moved.log"));
}

static void of_a_file_that_grew_only_the_new_part_counts(void **state) {
    (void)state;
    write_file("old.log", "fatal\n");
    assert_run(FAILS, "old.log does not", WRITES("echo calm >>old.log"));
    assert_run(PASSES, "status 0", WRITES("echo fatal >>old.log"));
}

static void old_text_stays_old_when_it_is_rotated_or_edited(void **state) {
    (void)state;
    static const char *const moves[] = {
        "mv app app.log",
        "ln app app.log",
        "cp app app.log",
        "cp app app.log; : >app",
        "mv app app.log; echo calm >app",
        "mv app app.log; printf CALM 1<>app.log",
    };
    for (size_t i = 0; i < sizeof moves / sizeof *moves; i++) {
        const char *script = "echo \"$1\" >>app; eval \"$2\"";
        assert_shell("rm -f app app.log; printf 'calm\\nfatal\\n' >app");
        assert_run(FAILS, "app.log does not", WRITES(script), "rotating", moves[i]);
        assert_shell("rm -f app app.log; printf 'calm\\nfatal\\n' >app");
        assert_run(PASSES, "status 0", WRITES(script), "fatal again", moves[i]);
    }
    assert_run(FAILS, "app.log does not", WRITES("sed -i 1d app.log"));
    assert_shell("rm app.log; mkdir far; echo fatal >far/app");
    assert_run(IN_ERROR, "old file from elsewhere", WRITES("echo >>far/app; mv far/app app.log"));
}

static void a_file_may_be_written_through_a_mapping(void **state) {
    (void)state;
    need_python();
    write_file("same.log", "fatal\n");
    assert_run(PASSES, "3 passed", "--repeat=3", WRITES("python3 -c \"$1\""),
               "import mmap; f = open('same.log', 'r+'); mmap.mmap(f.fileno(), 0)[:5] = b'fatal'");
}

static void a_file_may_be_written_again_or_renamed_into_place(void **state) {
    (void)state;
    assert_run(PASSES, "10 passed", "--repeat=10", WRITES("echo fatal >same.log"));
    assert_run(PASSES, "10 passed", "--repeat=10", WRITES("rm same.log; echo fatal >same.log"));
    assert_run(PASSES, "status 0", WRITES("touch same.log; echo fatal >same.log"));
    assert_run(PASSES, "3 passed", "--repeat=3", WRITES("echo fatal >same.log; cat same.log"));
    assert_run(PASSES, "3 passed", "--repeat=3", WRITES("echo fatal >draft; cp draft same.log"));
    assert_run(PASSES, "status 0", WRITES("echo fatal >part; mv part same.log"));
    assert_run(PASSES, "status 0", WRITES("printf 'a\\0b fatal' >binary.log"));
}

static void a_scratch_folder_is_fresh_and_goes_away(void **state) {
    (void)state;
    const char *script = "set -e; test -z \"$(ls -A)\"; test -f \"$CRASHTEST_ORIGIN/beside\"; "
                         "mkdir -p a/b; chmod 0 a; echo fatal >new.log";
    assert_shell("mkdir 'odd [name]' && touch beside");
    assert_int_equal(setenv("TMPDIR", "odd [name]", 1), 0);
    assert_run(PASSES, "4 passed", "--scratch", "--repeat=4", WRITES(script));
    assert_int_equal(unsetenv("TMPDIR"), 0);
    assert_shell("rmdir 'odd [name]'");
    assert_int_equal(scratch_count(), 1);
}

static void artifacts_are_kept_of_failures_only(void **state) {
    (void)state;
#define REPORTS "--", ACTOR, "handle=report", "null-write"
    assert_run(PASSES, "passed", "--scratch", "--artifacts=kept", "--expect-death", REPORTS);
    assert_int_equal(scratch_count(), 0);
    assert_run(FAILS, "artifacts: kept/deep/run-command-", "--scratch", "--artifacts=kept/deep",
               "--expect-exit=0", REPORTS);
    assert_shell("cd kept/deep/run-*; grep fatal files/report.log; grep reported stdout.txt; "
                 "grep timeline report.txt; test -f stderr.txt");
    write_file("old.log", "fatal\n");
    assert_run(FAILS, "artifacts: own/", "--artifacts=own", "--expect-file=*.log:calm", REPORTS);
    assert_shell("test \"$(ls own/*/files)\" = report.log");
    assert_run(FAILS, "not all artifacts", "--artifacts=old.log/in", "--expect-exit=0", REPORTS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(an_old_file_does_not_count),
        scratch_test(of_a_file_that_grew_only_the_new_part_counts),
        scratch_test(old_text_stays_old_when_it_is_rotated_or_edited),
        scratch_test(a_file_may_be_written_through_a_mapping),
        scratch_test(a_file_may_be_written_again_or_renamed_into_place),
        scratch_test(a_scratch_folder_is_fresh_and_goes_away),
        scratch_test(artifacts_are_kept_of_failures_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
