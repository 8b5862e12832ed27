/* Injecting into a program that keeps taking faults of its own, as a VM does. */
#include "programs/runs.h"

static void harmless_faults_are_not_taken_for_ours(void **state) {
    (void)state;
#define OURS "--expect-killed-by=abrt", "--expect-handler=write_report", ON_MARKER, "--", ACTOR
    assert_run(PASSES, "SIGABRT", "--crash=null-write", OURS, "handle=report", "probe", "say=READY",
               "keep-probing");
    /* Now and then one finds one of its own on the way, raised but not yet delivered. */
    assert_run(PASSES, "8 passed", "--repeat=8", "--crash=int-div", OURS, "handle=report",
               "say=READY", "keep-probing");
    assert_run(PASSES, "SIGFPE", "--crash=int-div", OURS, "handle=report", "prober", "say=READY",
               "idle");
}

static void a_storm_of_them_neither_hides_ours_nor_stands_in_for_it(void **state) {
    (void)state;
    assert_run(FAILS, "recover_from_probe", "--crash=int-div",
               "--expect-handler=recover_from_probe", ON_MARKER, "--", ACTOR, "handle=dawdle",
               "prober", "say=READY", "idle");
    assert_run(FAILS, "expected SIGSEGV, but saw SIGFPE.*mapped a page", "--crash=int-div",
               "--expect-signal=segv", ON_MARKER, "--", ACTOR, "handle=dawdle", "prober",
               "say=READY", "idle");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(harmless_faults_are_not_taken_for_ours),
        cmocka_unit_test(a_storm_of_them_neither_hides_ours_nor_stands_in_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
