/* Leaving a body by any way but its end fails, and never gets back into the host's code. */
#include "library/bodies.h"
#include "library/expect.h"
#include "library/groups.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static void fail_an_assertion(void *unused) {
    assert_true(2 + 2 == 5);
}

static void fail_with_a_message(void *unused) {
    fail_msg("as planned");
}

static void call_skip(void *unused) {
    skip();
}

static void *call_body(void *body) {
    ((void (*)(void *))body)(NULL);
    return NULL;
}

static void on_another_thread(void *body) {
    pthread_t thread;
    pthread_create(&thread, NULL, call_body, body);
    pthread_join(thread, NULL);
}

#define ASSERTION "^a cmocka assertion failed in the body: 2 . 2 == 5.*escapes.c:[0-9]+"

static void assertion_is_shown_whatever_is_claimed(void **state) {
    const ct_clause claims[] = {ct_dies(), ct_returns(), ct_exits(1), ct_signal(SIGABRT)};
    for (size_t i = 0; i < COUNT(claims); i++)
        expect_fail(ASSERTION, fail_an_assertion, claims[i]);
    expect_fail("assertion failed.*as planned", fail_with_a_message, ct_dies());
    expect_error("set-up .*2 . 2 == 5", write_null, ct_setup(fail_an_assertion, NULL), ct_dies());
}

static void skip_is_a_failure(void **state) {
    expect_fail("skip\\(\\)", call_skip, ct_dies());
}

/* There, cmocka has nowhere to jump to, and exits. */
static void assertion_on_another_thread_is_no_death(void **state) {
    assert_result(ct_run(on_another_thread, (void *)fail_an_assertion, CLAUSES(ct_dies())), CT_FAIL,
                  ASSERTION);
    assert_result(ct_run(on_another_thread, (void *)call_skip, CLAUSES(ct_dies())), CT_FAIL,
                  "skip\\(\\)");
}

#ifdef stop
static void call_stop(void *unused) {
    stop();
}

static void stop_is_no_death(void **state) {
    expect_fail("left by longjmp", call_stop, ct_dies());
    assert_result(ct_run(on_another_thread, (void *)call_stop, CLAUSES(ct_dies())), CT_FAIL,
                  "stop\\(\\)");
}
#endif

static void exit_as_cmocka_1_does(void *unused) {
    exit(-1);
}

static void exit_as_cmocka_2_does(void *unused) {
    exit(1);
}

static void bodys_own_exit_is_not_mistaken_for_cmockas(void **state) {
    expect_pass(exit_as_cmocka_1_does, ct_exits(255), ct_stderr("^$"));
    expect_pass(exit_as_cmocka_2_does, ct_exits(1), ct_stdout("^$"), ct_stderr("^$"));
    assert_result(ct_run(on_another_thread, (void *)exit_as_cmocka_2_does, CLAUSES(ct_exits(1))),
                  CT_PASS, "");
}

static int ask_for_aborts(void **state) {
    return setenv("CMOCKA_TEST_ABORT", "1", 1);
}

static int ask_for_jumps(void **state) {
    return unsetenv("CMOCKA_TEST_ABORT");
}

static void aborting_assertion_is_not_the_expected_abort(void **state) {
    expect_fail(ASSERTION, fail_an_assertion, ct_signal(SIGABRT), ct_dies());
    expect_fail("skip\\(\\)", call_skip, ct_dies());
    expect_pass(call_abort, ct_signal(SIGABRT), ct_dies());
    assert_string_equal(getenv("CMOCKA_TEST_ABORT"), "1");
}

static jmp_buf outside;

static void jump_outside(void *unused) {
    longjmp(outside, 1);
}

static void end_the_thread(void *unused) {
    pthread_exit(NULL);
}

static void jump_or_thread_exit_fails(void **state) {
    if (setjmp(outside))
        abort();
    expect_fail("^the body was left by longjmp", jump_outside, ct_dies());
    expect_fail("^the body was left by .*pthread_exit", end_the_thread, ct_exits(0));
}

/* Returns false in a child that has got away. */
static bool leave_statement(int way, ct_result **result) {
    do {
        *result = ct_body_begin(CLAUSES(ct_dies()));
        if (*result)
            return true;
        /* NOLINTNEXTLINE(bugprone-terminating-continue) */
        CT_BODY(if (way == 0) return false; if (way == 1) break; if (way == 2) continue; goto out)
    } while (0);
out:
    return false;
}

static void return_break_continue_and_goto_fail(void **state) {
    for (int way = 0; way < 4; way++) {
        ct_result *result = NULL;
        if (!leave_statement(way, &result))
            abort();
        assert_result(result, CT_FAIL, "^the statement was left by return, break");
    }
}

static void jumps_within_the_statement_are_free(void **state) {
    assert_survives(for (;;) break);
    assert_survives(if (!setjmp(outside)) jump_outside(NULL));
    assert_survives(expect_assert_failure(mock_assert(0, "planned", __FILE__, __LINE__)));
}

static void cmockas_fault_handler_stands_for_the_default_action(void **state) {
    expect_pass(write_null, ct_keep_handlers(), ct_code(SEGV_MAPERR), ct_killed_by(SIGSEGV));
    expect_fail("killed by SIGSEGV", write_null, ct_keep_handlers(), ct_returns());
    assert_result(ct_run(on_another_thread, (void *)write_null,
                         CLAUSES(ct_keep_handlers(), ct_killed_by(SIGSEGV))),
                  CT_PASS, "");
}

static void forbid_getpid(void *action) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getpid, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, *(unsigned *)action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(rules), rules});
}

static void forbid_and_escape(void *action) {
    forbid_getpid(action);
    ct_body_escape("it was left");
}

static void forbid_and_exit(void *action) {
    forbid_getpid(action);
    exit(0);
}

/* A test of a sandbox must not pass because the sandbox stops the library's own calls. */
static void sandbox_that_outlasts_the_body_is_no_death(void **state) {
    unsigned actions[] = {SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_TRAP};
    /* The recorder's own handler makes that call, so it skips at a trap. */
    for (size_t i = 0; i < COUNT(actions) - is_recorded; i++) {
        assert_result(ct_run(forbid_getpid, &actions[i], CLAUSES(ct_dies())), CT_FAIL,
                      "body was over|body returned");
        assert_result(ct_run(forbid_and_escape, &actions[i], CLAUSES(ct_dies())), CT_FAIL,
                      "body was over|it was left");
        /* A leak check at that exit may hang, which is a failure too. */
        assert_result(ct_run(forbid_and_exit, &actions[i], CLAUSES(ct_dies(), ct_timeout_ms(1000))),
                      CT_FAIL, "");
    }
}

int test_escapes(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(assertion_is_shown_whatever_is_claimed),
        cmocka_unit_test(skip_is_a_failure),
        cmocka_unit_test(assertion_on_another_thread_is_no_death),
#ifdef stop
        cmocka_unit_test(stop_is_no_death),
#endif
        cmocka_unit_test(bodys_own_exit_is_not_mistaken_for_cmockas),
        cmocka_unit_test_setup_teardown(aborting_assertion_is_not_the_expected_abort,
                                        ask_for_aborts, ask_for_jumps),
        cmocka_unit_test(jump_or_thread_exit_fails),
        cmocka_unit_test(sandbox_that_outlasts_the_body_is_no_death),
        cmocka_unit_test(return_break_continue_and_goto_fail),
        cmocka_unit_test(jumps_within_the_statement_are_free),
        cmocka_unit_test(cmockas_fault_handler_stands_for_the_default_action),
    };
    return cmocka_run_group_tests_name("escapes", tests, NULL, NULL);
}
