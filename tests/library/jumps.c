/* Telling a thread that has jumped out of a handler from one that is still in it. */
#include "library/bodies.h"
#include "library/expect.h"
#include "library/groups.h"

#include <alloca.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define RECOVERED "no fault that was not recovered from"

enum { HOLE_SIZE = 128 * 1024, ALTERNATE_STACK_SIZE = 64 * 1024 };

typedef void (*step)(void *unused);

/* What the next child does once it has recovered. */
static step next;

/* The hole is never written, so an earlier handler's frame stays whole inside it. */
FRAME static void go_deep(step then) {
    void *volatile hole = alloca(HOLE_SIZE);
    then(hole);
}

static void recover_then_next(void *unused) {
    recover_from_null(NULL);
    next(NULL);
}

static void recover_then_go_deep(void *unused) {
    recover_from_null(NULL);
    go_deep(next);
}

static void call_bare_exit(void *unused) {
    _exit(3);
}

static void raise_term(void *unused) {
    raise(SIGTERM);
}

static void raise_kill(void *unused) {
    raise(SIGKILL);
}

static void exec_false(void *unused) {
    execl("/bin/false", "false", NULL);
}

static void expect_recovery_by(step body) {
    next = divide_by_zero;
    expect_pass(body, on_segv(jump_back), ct_last_fault(), ct_signal(DIVIDE_SIGNAL));
    expect_fail("but saw " SIG_DIVIDE, body, on_segv(jump_back), ct_last_fault(),
                ct_signal(SIGSEGV));
    next = exit_with_3;
    expect_fail(RECOVERED, body, on_segv(jump_back), ct_last_fault(), ct_signal(SIGSEGV));
    next = do_nothing;
    expect_pass(body, on_segv(jump_back), ct_signal(SIGSEGV), ct_returns());
    expect_fail(RECOVERED, body, on_segv(jump_back), ct_last_fault(), ct_signal(SIGSEGV));
    const step endings[] = {call_bare_exit, raise_term, raise_kill, exec_false};
    for (size_t i = 0; i < COUNT(endings); i++) {
        next = endings[i];
        expect_traced(CT_FAIL, RECOVERED, body, on_segv(jump_back), ct_last_fault(),
                      ct_signal(SIGSEGV));
    }
}

static void jump_out_of_a_handler_is_a_recovery(void **state) {
    expect_recovery_by(recover_then_next);
}

static void jump_is_seen_from_deeper_than_the_handler_was(void **state) {
    expect_recovery_by(recover_then_go_deep);
}

static void install_on_stack(void *unused) {
    install(SIGSEGV, jump_back, SA_ONSTACK);
}

/* After the jump the thread is just below its alternate stack, as after overflowing it. */
FRAME static void recover_on_a_local_stack(void *unused) {
    const stack_t stack = {.ss_sp = alloca(ALTERNATE_STACK_SIZE), .ss_size = ALTERNATE_STACK_SIZE};
    sigaltstack(&stack, NULL);
    recover_then_next(NULL);
}

static void jump_is_seen_from_just_below_the_alternate_stack(void **state) {
    next = divide_by_zero;
    expect_pass(recover_on_a_local_stack, ct_setup(install_on_stack, NULL), ct_last_fault(),
                ct_signal(DIVIDE_SIGNAL));
    next = exit_with_3;
    expect_fail(RECOVERED, recover_on_a_local_stack, ct_setup(install_on_stack, NULL),
                ct_last_fault(), ct_signal(SIGSEGV));
}

static void *handlers_frame;

static void note_frame_and_jump_back(int signo, siginfo_t *info, void *context) {
    handlers_frame = context;
    jump_back(signo, info, context);
}

static void divide_where_the_handler_was(void *unused) {
    divide_by_zero_with_sp(handlers_frame);
}

static void jump_is_seen_from_the_very_place_of_the_handler(void **state) {
    next = divide_where_the_handler_was;
    expect_pass(recover_then_next, on_segv(note_frame_and_jump_back), ct_last_fault(),
                ct_signal(DIVIDE_SIGNAL));
}

static atomic_bool has_recovered;

/* It makes no system call after the jump, so nothing shows where it is until it is stopped. */
static void *recover_and_spin(void *unused) {
    recover_from_null(NULL);
    for (;;)
        has_recovered = true;
    return NULL;
}

static void recover_on_another_thread(void *unused) {
    pthread_t thread;
    pthread_create(&thread, NULL, recover_and_spin, NULL);
    while (!has_recovered)
        sched_yield();
    next(NULL);
}

static void *recover_and_end(void *unused) {
    recover_from_null(NULL);
    return NULL;
}

static void outlive_a_thread_that_recovers(void *unused) {
    pthread_t thread;
    pthread_create(&thread, NULL, recover_and_end, NULL);
    pthread_join(thread, NULL);
    exit(3);
}

static void jump_is_seen_on_a_thread_that_does_not_end_the_process(void **state) {
    expect_traced(CT_FAIL, RECOVERED, outlive_a_thread_that_recovers, on_segv(jump_back),
                  ct_last_fault(), ct_signal(SIGSEGV));
    next = call_bare_exit;
    expect_traced(CT_FAIL, RECOVERED, recover_on_another_thread, on_segv(jump_back),
                  ct_last_fault(), ct_signal(SIGSEGV));
    next = exit_with_3;
    expect_traced(CT_FAIL, RECOVERED, recover_on_another_thread, on_segv(jump_back),
                  ct_last_fault(), ct_signal(SIGSEGV));
    next = call_abort;
    expect_traced(CT_FAIL, "but saw SIGABRT", recover_on_another_thread, on_segv(jump_back),
                  ct_last_fault(), ct_signal(SIGSEGV));
}

FRAME static void chained_handler(void *unused) {
    (void)!write(STDOUT_FILENO, "called\n", 7);
}

static void call_after_a_jump_is_not_a_handler_running(void **state) {
    next = chained_handler;
    expect_traced(CT_FAIL, "only others did", recover_then_go_deep, on_segv(jump_back),
                  ct_handler(chained_handler));
}

static void go_deep_in_the_handler(int signo, siginfo_t *info, void *context) {
    go_deep(next);
}

static void handler_that_goes_deep_has_not_left(void **state) {
    const step endings[] = {exit_with_3, call_abort};
    for (size_t i = 0; i < COUNT(endings); i++) {
        next = endings[i];
        expect_pass(write_null, on_segv(go_deep_in_the_handler), ct_last_fault(),
                    ct_signal(SIGSEGV));
    }
    next = divide_by_zero;
    IF_TSAN(expect_traced, expect)
    (CT_FAIL, "died of its own fault: " SIG_DIVIDE, write_null, on_segv(go_deep_in_the_handler),
     ct_last_fault(), ct_signal(SIGSEGV));
    next = raise_kill;
    expect_traced(CT_PASS, "", write_null, on_segv(go_deep_in_the_handler), ct_last_fault(),
                  ct_signal(SIGSEGV));
}

/* The recorder does not see the mask, so it can tell only where frame pointers lead the way. */
static void handler_without_unwind_data_has_not_left(void **state) {
    ct_result *result =
        run(write_null, on_segv(exit_through_bare_code), ct_last_fault(), ct_signal(SIGSEGV));
    if (is_recorded && ct_result_verdict(result) == CT_SKIP)
        assert_result(result, CT_SKIP, "cannot tell whether the thread had jumped out");
    else
        assert_result(result, CT_PASS, "");
}

int test_jumps(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jump_out_of_a_handler_is_a_recovery),
        cmocka_unit_test(jump_is_seen_from_deeper_than_the_handler_was),
        cmocka_unit_test(jump_is_seen_from_just_below_the_alternate_stack),
        cmocka_unit_test(jump_is_seen_from_the_very_place_of_the_handler),
        cmocka_unit_test(jump_is_seen_on_a_thread_that_does_not_end_the_process),
        cmocka_unit_test(call_after_a_jump_is_not_a_handler_running),
        cmocka_unit_test(handler_that_goes_deep_has_not_left),
        cmocka_unit_test(handler_without_unwind_data_has_not_left),
    };
    return cmocka_run_group_tests_name("jumps", tests, NULL, NULL);
}
