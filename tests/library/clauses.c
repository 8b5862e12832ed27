/* Each clause holds for a right body, and fails for one that is wrong in just that way. */
#include "library/bodies.h"
#include "library/expect.h"
#include "library/groups.h"

#include <crashtest/crashers.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void signal_is_that_of_the_fault(void **state) {
    expect(CT_PASS, "^SIGSEGV SEGV_MAPERR", write_null, ct_signal(SIGSEGV));
    expect_fail("^expected SIGSEGV, but saw " SIG_DIVIDE, divide_by_zero, ct_signal(SIGSEGV));
    expect_fail("^expected SIGSEGV, but there was no fault", do_nothing, ct_signal(SIGSEGV));
    expect_fail("no fault: the child exited with status 3", exit_with_3, ct_signal(SIGSEGV));
}

static void every_kind_of_fault_is_seen(void **state) {
    assert_crash(crash_divide(), ct_signal(DIVIDE_SIGNAL), ct_code(DIVIDE_CODE),
                 ct_killed_by(DIVIDE_SIGNAL));
    assert_crash(ct_crash_truncated_mmap(), ct_signal(SIGBUS), ct_code(BUS_ADRERR));
    assert_crash(ct_crash_undefined_instruction(), ct_signal(SIGILL), ct_killed_by(SIGILL));
    assert_crash(ct_crash_breakpoint(), ct_signal(SIGTRAP), ct_killed_by(SIGTRAP));
    assert_crash(raise(SIGSYS), ct_signal(SIGSYS), ct_killed_by(SIGSYS));
    assert_crash(abort(), ct_signal(SIGABRT), ct_code(SI_TKILL), ct_killed_by(SIGABRT));
}

static void kill_self(void *unused) {
    kill(getpid(), SIGSEGV);
}

static void code_tells_a_sent_signal_from_a_real_fault(void **state) {
    expect_pass(write_null, ct_signal(SIGSEGV), ct_code(SEGV_MAPERR));
    expect_fail("^expected SEGV_MAPERR, but saw SIGSEGV SI_TKILL", raise_segv, ct_signal(SIGSEGV),
                ct_code(SEGV_MAPERR));
    expect_pass(kill_self, ct_code(SI_USER));
    expect_fail("^expected SI_USER", write_null, ct_code(SI_USER));
}

static void null_is_an_address_like_any_other(void **state) {
    expect_pass(write_null, ct_address(NULL));
    expect_pass(write_bad_address, ct_address(BAD_ADDRESS));
    expect_fail("^expected address 0x0, but saw 0x40", write_bad_address, ct_address(NULL));
    expect_fail("a sent signal, which has none", raise_segv, ct_address(NULL));
}

static void function_is_named_in_full(void **state) {
    expect_pass(write_null, ct_in_function("write_null"));
    expect_fail("^expected the fault in \"write_null\", but saw .* in write_bad_address",
                write_bad_address, ct_in_function("write_null"));
    expect_fail("expected the fault in", write_null, ct_in_function("write"));
    expect_fail("expected the fault in", write_null, ct_in_function("null"));
}

static void terminate_self(void *unused) {
    raise(SIGTERM);
}

static void dying_is_a_signal_or_a_bad_status(void **state) {
    expect_pass(write_null, ct_dies());
    expect_pass(terminate_self, ct_dies());
    expect_pass(exit_with_3, ct_dies());
    expect_fail("^expected the child to die, but its body returned", do_nothing, ct_dies());
    expect_fail("^expected the child to die, .* status 0", exit_with_0, ct_dies());
}

static void exit_as_a_shell_would(void *unused) {
    _exit(128 + SIGSEGV);
}

static void killed_by_is_that_signal(void **state) {
    expect_pass(terminate_self, ct_killed_by(SIGTERM));
    expect_fail("killed by SIGSEGV, but the child was killed by SIGABRT", call_abort,
                ct_killed_by(SIGSEGV));
    expect_fail("exited with status 139", exit_as_a_shell_would, ct_killed_by(SIGSEGV));
    expect_timeout(run(wait_for_ever, ct_killed_by(SIGKILL), ct_timeout_ms(20)));
}

static void exiting_is_not_returning(void **state) {
    expect_pass(exit_with_3, ct_exits(3));
    expect_pass(exit_with_0, ct_exits(0));
    expect_pass(do_nothing, ct_returns());
    expect_fail("status 4, but the child exited with status 3", exit_with_3, ct_exits(4));
    expect_fail("status 0, but the child returned", do_nothing, ct_exits(0));
    expect_fail("returned from its body, but the child exited", exit_with_0, ct_returns());
    expect_fail("but the child was killed by SIGSEGV", write_null, ct_returns());
}

static void print_and_crash(void *unused) {
    printf("to out");
    (void)fprintf(stderr, "to err\n");
    write_null(NULL);
}

static void each_stream_has_its_own_clause(void **state) {
    expect_pass(print_and_crash, ct_stdout("^to out$"), ct_stderr("^to (err|x)$"));
    expect_fail("^expected stdout to match \"err\"", print_and_crash, ct_stdout("err"));
    expect_fail("^expected stderr to match \"to out\"", print_and_crash, ct_stderr("to out"));
    expect_fail("but it is empty", do_nothing, ct_stderr("."));
}

static void sanitizer_clause_never_passes_without_a_finding(void **state) {
    ct_result *result = run(write_null, ct_sanitizer("heap-use-after-free"));
    bool is_skipped = ct_result_verdict(result) == CT_SKIP;
    assert_result(result, is_skipped ? CT_SKIP : CT_FAIL,
                  is_skipped ? "^this build has no" : "but there was none");
}

static void one_broken_clause_fails_and_each_is_told(void **state) {
    expect_fail("^expected stdout[^;]*$", write_null, ct_signal(SIGSEGV), ct_stdout("x"),
                ct_dies());
    expect_fail("^expected SIGBUS.*; expected that the child exited", write_null, ct_signal(SIGBUS),
                ct_exits(1));
}

static void print_argument(void *text) {
    printf("%s", (const char *)text);
}

static void setups_run_in_order_before_the_body(void **state) {
    assert_result(ct_run(print_argument, "3",
                         CLAUSES(ct_setup(print_argument, "1"), ct_setup(print_argument, "2"),
                                 ct_stdout("^123$"))),
                  CT_PASS, "");
}

static void setup_that_does_not_return_is_an_error(void **state) {
    expect_error("^the set-up did not finish: .*SIGSEGV", write_null, ct_setup(write_null, NULL),
                 ct_signal(SIGSEGV), ct_dies());
    expect_error("status 3", exit_with_3, ct_setup(exit_with_3, NULL), ct_exits(3));
    expect_error("timed out", write_null, ct_setup(wait_for_ever, NULL), ct_dies(),
                 ct_timeout_ms(20));
}

static void survive_a_divide(void *unused) {
    install_skip_divide(NULL);
    divide_by_zero(NULL);
}

static void faults_of_the_setup_are_not_judged(void **state) {
    expect_pass(write_null, ct_setup(survive_a_divide, NULL), ct_signal(SIGSEGV));
    expect_fail("no fault", do_nothing, ct_setup(survive_a_divide, NULL), ct_signal(DIVIDE_SIGNAL));
}

int test_clauses(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signal_is_that_of_the_fault),
        cmocka_unit_test(every_kind_of_fault_is_seen),
        cmocka_unit_test(code_tells_a_sent_signal_from_a_real_fault),
        cmocka_unit_test(null_is_an_address_like_any_other),
        cmocka_unit_test(function_is_named_in_full),
        cmocka_unit_test(dying_is_a_signal_or_a_bad_status),
        cmocka_unit_test(killed_by_is_that_signal),
        cmocka_unit_test(exiting_is_not_returning),
        cmocka_unit_test(each_stream_has_its_own_clause),
        cmocka_unit_test(sanitizer_clause_never_passes_without_a_finding),
        cmocka_unit_test(one_broken_clause_fails_and_each_is_told),
        cmocka_unit_test(setups_run_in_order_before_the_body),
        cmocka_unit_test(setup_that_does_not_return_is_an_error),
        cmocka_unit_test(faults_of_the_setup_are_not_judged),
    };
    return cmocka_run_group_tests_name("clauses", tests, NULL, NULL);
}
