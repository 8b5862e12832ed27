/* The clauses and settings that are about handlers. */
#include "library/bodies.h"
#include "library/expect.h"
#include "library/groups.h"

#include <crashtest/crashers.h>

#include <stdlib.h>
#include <unistd.h>

static void raise_again(int signo, siginfo_t *info, void *context) {
    (void)signal(signo, SIG_DFL);
    raise(signo);
}

static void skip_and_raise_again(int signo, siginfo_t *info, void *context) {
    skip_divide(signo, info, context);
    raise_again(signo, info, context);
}

static void restore_default(int signo, siginfo_t *info, void *context) {
    (void)signal(signo, SIG_DFL);
}

static void abort_from_handler(int signo, siginfo_t *info, void *context) {
    abort();
}

static void exit_from_handler(int signo, siginfo_t *info, void *context) {
    _exit(7);
}

static void mend_nothing(int signo, siginfo_t *info, void *context) {}

static void resuming_means_exactly_the_next_instruction(void **state) {
    expect_pass(divide_by_zero, on_fpe(skip_divide), ct_resumes(), ct_returns());
    expect_fail(BY_PROCESSOR("resumed 3 bytes on and is 2 bytes long",
                             "resumed 8 bytes on and is 4 bytes long"),
                divide_by_zero, on_fpe(skip_too_far), ct_resumes(), ct_returns());
    expect_fail("^expected a handler to resume", divide_by_zero, ct_resumes());
    expect_fail("^expected a handler to resume", recover_from_null, on_segv(jump_back),
                ct_resumes());
    expect_fail("killed by " SIG_DIVIDE, divide_by_zero, on_fpe(skip_and_raise_again),
                ct_resumes());
    expect_fail("no fault", do_nothing, on_fpe(skip_divide), ct_resumes());
}

static void handler_that_mends_nothing_fails(void **state) {
    if (is_recorded || IF_TSAN(true, false)) /* its thread could yet mend the cause */
        expect_timeout(
            run(write_null, on_segv(mend_nothing), ct_signal(SIGSEGV), ct_timeout_ms(50)));
    else
        expect_fail("^fault loop", write_null, on_segv(mend_nothing), ct_signal(SIGSEGV));
}

static void divide_then_write_null(void *unused) {
    divide_by_zero(NULL);
    divide_by_zero(NULL);
    write_null(NULL);
}

static void last_fault_passes_over_harmless_ones(void **state) {
    expect_pass(divide_then_write_null, on_fpe(skip_divide), ct_signal(DIVIDE_SIGNAL));
    expect_fail("but saw " SIG_DIVIDE, divide_then_write_null, on_fpe(skip_divide),
                ct_signal(SIGSEGV));
    expect_pass(divide_then_write_null, on_fpe(skip_divide), ct_last_fault(), ct_signal(SIGSEGV));
    expect_fail("but saw SIGSEGV", divide_then_write_null, on_fpe(skip_divide), ct_last_fault(),
                ct_signal(DIVIDE_SIGNAL));
    expect_fail("no fault that was not recovered from", divide_by_zero, on_fpe(skip_divide),
                ct_last_fault(), ct_signal(DIVIDE_SIGNAL));
}

static void divide_often_then_write_null(void *unused) {
    for (int i = 0; i < 800; i++)
        divide_by_zero(NULL);
    write_null(NULL);
}

static void last_fault_outlasts_a_long_timeline(void **state) {
    expect_fail("but saw SIGSEGV.*more events", divide_often_then_write_null, on_fpe(skip_divide),
                ct_last_fault(), ct_signal(DIVIDE_SIGNAL), ct_timeout_ms(120000));
}

static void last_fault_is_not_the_handlers_own_signal(void **state) {
    const handler enders[] = {raise_again, restore_default, abort_from_handler};
    for (size_t i = 0; i < COUNT(enders); i++) {
        expect_pass(divide_then_write_null, on_fpe(skip_divide), on_segv(enders[i]),
                    ct_last_fault(), ct_signal(SIGSEGV), ct_code(SEGV_MAPERR), ct_dies());
        expect_fail("but saw SIGSEGV SEGV_MAPERR", write_null, on_segv(enders[i]), ct_last_fault(),
                    ct_code(SI_TKILL));
    }
    expect_pass(write_null, on_segv(abort_from_handler), ct_signal(SIGSEGV), ct_killed_by(SIGABRT));
    expect_traced(CT_PASS, "", divide_then_write_null, on_fpe(skip_divide),
                  on_segv(exit_from_handler), ct_last_fault(), ct_signal(SIGSEGV), ct_exits(7));
}

FRAME static void plain_handler(int signo) {
    (void)!write(STDOUT_FILENO, "plain\n", 6);
}

FRAME static void chain_head(int signo, siginfo_t *info, void *context) {
    plain_handler(signo);
    skip_divide(signo, info, context);
}

static void handlers_are_seen_in_order_through_a_chain(void **state) {
    expect_if_unwrapped(CT_PASS, "", divide_by_zero, on_fpe(chain_head), ct_handler(chain_head),
                        ct_returns());
    expect_traced(CT_PASS, "", divide_by_zero, on_fpe(chain_head), ct_handler(chain_head),
                  ct_handler(plain_handler), ct_handler(skip_divide), ct_resumes(), ct_returns());
    expect_traced(CT_FAIL, "handler 2 .* did not run after the one before", divide_by_zero,
                  on_fpe(chain_head), ct_handler(skip_divide), ct_handler(plain_handler));
    expect_traced(CT_FAIL, "handler 2 ", divide_by_zero, on_fpe(chain_head), ct_handler(chain_head),
                  ct_handler(chain_head));
    expect_traced(CT_FAIL, "only others did", divide_by_zero, on_fpe(skip_divide),
                  ct_handler(plain_handler));
    expect_fail("no handler did", divide_by_zero, ct_handler(skip_divide));
}

static void divide_then_call_the_handler(void *unused) {
    divide_by_zero(NULL);
    plain_handler(DIVIDE_SIGNAL);
}

static void call_from_the_body_is_not_a_handler_running(void **state) {
    expect_traced(CT_FAIL, "only others did", divide_then_call_the_handler, on_fpe(skip_divide),
                  ct_handler(plain_handler));
}

static void block(int signo) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, signo);
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

static void exit_if_usr1_is_blocked(void *unused) {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    _exit(sigismember(&blocked, SIGUSR1) + 2 * sigismember(&blocked, SIGCHLD));
}

/* cmocka itself puts back the fault handlers. */
static int unblock_all(void **state) {
    sigset_t none;
    sigemptyset(&none);
    return sigprocmask(SIG_SETMASK, &none, NULL);
}

static void hosts_handlers_and_mask_are_kept_only_if_asked(void **state) {
    install(DIVIDE_SIGNAL, skip_divide, 0);
    block(SIGUSR1);
    expect_pass(divide_by_zero, ct_killed_by(DIVIDE_SIGNAL));
    expect_pass(divide_by_zero, ct_keep_handlers(), ct_resumes(), ct_returns());
    expect_pass(exit_if_usr1_is_blocked, ct_exits(0));
    expect_pass(exit_if_usr1_is_blocked, ct_keep_handlers(), ct_exits(1));
}

static void install_then_divide(void *unused) {
    install(DIVIDE_SIGNAL, skip_divide, 0);
    divide_then_write_null(NULL);
}

static void borrow_fpe_then_write_null(void *unused) {
    struct sigaction saved;
    sigaction(DIVIDE_SIGNAL, NULL, &saved);
    install(DIVIDE_SIGNAL, skip_divide, 0);
    divide_by_zero(NULL);
    sigaction(DIVIDE_SIGNAL, &saved, NULL);
    write_null(NULL);
}

static void fault_under_the_bodys_own_handler_is_the_first(void **state) {
    expect_traced(CT_PASS, "", install_then_divide, ct_signal(DIVIDE_SIGNAL), ct_resumes());
    expect_traced(CT_FAIL, "but saw " SIG_DIVIDE, install_then_divide, ct_signal(SIGSEGV));
    expect_traced(CT_FAIL, "but saw " SIG_DIVIDE, borrow_fpe_then_write_null, ct_signal(SIGSEGV));
    expect_pass(install_then_divide, ct_killed_by(SIGSEGV));
}

static struct sigaction previous;

/* Wrong: it forgets the default action, which is no function. */
static void chain_or_carry_on(int signo, siginfo_t *info, void *context) {
    if (previous.sa_handler != SIG_DFL)
        previous.sa_sigaction(signo, info, context);
    skip_divide(signo, info, context);
}

static void chain_in_the_body(void *unused) {
    sigaction(DIVIDE_SIGNAL, NULL, &previous);
    install(DIVIDE_SIGNAL, chain_or_carry_on, 0);
    divide_by_zero(NULL);
}

static void death_that_the_recorder_caused_is_no_pass(void **state) {
    expect_traced(CT_FAIL, "its body returned", chain_in_the_body, ct_dies());
}

static void install_with_no_stack(void *function) {
    install(SIGSEGV, (handler)function, SA_ONSTACK);
}

static void install_and_overflow(void *function) {
    install_with_no_stack(function);
    ct_crash_stack_overflow();
}

static void handler_does_not_pass_on_the_recorders_stack(void **state) {
    const ct_verdict verdict = is_recorded ? CT_SKIP : CT_FAIL;
    assert_result(ct_run(install_and_overflow, (void *)exit_from_handler, CLAUSES(ct_exits(7))),
                  verdict, "");
    assert_result(
        ct_run(install_and_overflow, (void *)abort_from_handler, CLAUSES(ct_killed_by(SIGABRT))),
        verdict, "");
    assert_crash(ct_crash_stack_overflow(), ct_killed_by(SIGSEGV),
                 ct_setup(install_with_no_stack, (void *)exit_from_handler));
}

static void block_and_write_null(void *unused) {
    block(SIGSEGV);
    write_null(NULL);
}

static void recover_block_and_write(void *unused) {
    recover_from_null(NULL);
    block(SIGSEGV);
    write_bad_address(NULL);
}

static void blocked_fault_kills_with_no_handler(void **state) {
    expect_traced(CT_FAIL, "no handler did", block_and_write_null, on_segv(raise_again),
                  ct_handler(raise_again), ct_killed_by(SIGSEGV));
    expect_traced(CT_PASS, "", recover_block_and_write, on_segv(jump_back), ct_last_fault(),
                  ct_address(BAD_ADDRESS));
    expect_traced(CT_FAIL, "but saw 0x40", recover_block_and_write, on_segv(jump_back),
                  ct_last_fault(), ct_address(NULL));
}

static void ignore_segv(void *unused) {
    (void)signal(SIGSEGV, SIG_IGN);
}

static void ignoring_drops_only_a_sent_signal(void **state) {
    expect_pass(raise_segv, ct_setup(ignore_segv, NULL), ct_signal(SIGSEGV), ct_returns());
    expect_pass(write_null, ct_setup(ignore_segv, NULL), ct_signal(SIGSEGV), ct_killed_by(SIGSEGV));
}

int test_handlers(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resuming_means_exactly_the_next_instruction),
        cmocka_unit_test(handler_that_mends_nothing_fails),
        cmocka_unit_test(last_fault_passes_over_harmless_ones),
        cmocka_unit_test(last_fault_outlasts_a_long_timeline),
        cmocka_unit_test(last_fault_is_not_the_handlers_own_signal),
        cmocka_unit_test(handlers_are_seen_in_order_through_a_chain),
        cmocka_unit_test(call_from_the_body_is_not_a_handler_running),
        cmocka_unit_test_teardown(hosts_handlers_and_mask_are_kept_only_if_asked, unblock_all),
        cmocka_unit_test(fault_under_the_bodys_own_handler_is_the_first),
        cmocka_unit_test(death_that_the_recorder_caused_is_no_pass),
        cmocka_unit_test(handler_does_not_pass_on_the_recorders_stack),
        cmocka_unit_test(blocked_fault_kills_with_no_handler),
        cmocka_unit_test(ignoring_drops_only_a_sent_signal),
    };
    return cmocka_run_group_tests_name("handlers", tests, NULL, NULL);
}
