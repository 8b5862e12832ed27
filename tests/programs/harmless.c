/* Injecting into a program that keeps taking faults of its own, as a VM does. */
#include "programs/runs.h"

static void harmless_faults_are_not_taken_for_ours(void **state) {
    (void)state;
#define OURS "--expect-killed-by=abrt", "--expect-handler=write_report", ON_MARKER, "--", ACTOR
    assert_run(PASSES, "SIGABRT", "--crash=null-write", OURS, "handle=report", "probe", "say=READY",
               "keep-probing");
    /* Now and then one finds one of its own on the way, raised but not yet delivered. */
    assert_run(PASSES, "8 passed", "--repeat=8", ("--crash=" CRASH_DIVIDE), OURS, "handle=report",
               "say=READY", "keep-probing");
    assert_run(PASSES, SIG_DIVIDE, ("--crash=" CRASH_DIVIDE), OURS, "handle=report", "prober",
               "say=READY", "idle");
}

static void a_storm_of_them_neither_hides_ours_nor_stands_in_for_it(void **state) {
    (void)state;
    assert_run(FAILS, "recover_from_probe", ("--crash=" CRASH_DIVIDE),
               "--expect-handler=recover_from_probe", ON_MARKER, "--", ACTOR, "handle=dawdle",
               "prober", "say=READY", "idle");
    assert_run(FAILS, "expected SIGSEGV, but saw " SIG_DIVIDE ".*mapped a page",
               ("--crash=" CRASH_DIVIDE), "--expect-signal=segv", ON_MARKER, "--", ACTOR,
               "handle=dawdle", "prober", "say=READY", "idle");
}

static void one_that_was_jumped_out_of_is_not_the_crash(void **state) {
    (void)state;
#define RECOVERS "handle=abort", "probe"
    const char *const programs[] = {ACTOR, STATIC_ACTOR, STRIPPED_ACTOR};
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
        assert_run(FAILS, "but saw " SIG_DIVIDE ".*#1 ", "--expect-signal=segv", "--", programs[i],
                   RECOVERS, "go-deep=divide");
        assert_run(PASSES, SIG_DIVIDE, ("--expect-signal=" SIG_DIVIDE), "--", programs[i], RECOVERS,
                   "go-deep=divide");
    }
    assert_run(FAILS, "not recovered from", "--expect-signal=segv", "--", ASAN_ACTOR, RECOVERS,
               "go-deep=exit");
    assert_run(PASSES, "address 0x8", "--expect-signal=segv", "--", ACTOR, RECOVERS,
               "go-deep=vdso");
    assert_run(FAILS, "but saw " SIG_DIVIDE, "--expect-signal=segv", "--",
               SHELL("cp \"$1\" own; shift; exec ./own \"$@\""), ACTOR, "delete=own", RECOVERS,
               "go-deep=divide");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(harmless_faults_are_not_taken_for_ours),
        scratch_test(one_that_was_jumped_out_of_is_not_the_crash),
        cmocka_unit_test(a_storm_of_them_neither_hides_ours_nor_stands_in_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
