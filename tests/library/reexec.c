/* ct_reexec. The tests run again in each child, so this is a program of its own. */
#include "library/bodies.h"
#include "library/expect.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pid_t started_as;
static const char *last_argument;
static int forks;

static void count_fork(void) {
    forks++;
}

static void child_is_fresh(void **state) {
    pthread_atfork(count_fork, count_fork, count_fork);
    assert_int_equal(chdir("/"), 0);
    assert_survives(printf("%d %d %s", started_as == getpid(), forks, last_argument), ct_reexec(),
                    ct_stdout("^1 0 an argument$"));
    assert_int_equal(forks, 0);
}

static void leave(void *turn) {
    printf("turn %d", *(int *)turn);
    exit(*(int *)turn);
}

static void each_turn_is_its_own_and_earlier_results_are_recalled(void **state) {
    for (int turn = 0; turn < 3; turn++) {
        ct_result *result = ct_run(leave, &turn, CLAUSES(ct_reexec(), ct_exits(1)));
        assert_int_equal(ct_result_exit_status(result), turn);
        assert_int_equal(ct_result_stdout(result)[5], '0' + turn);
        assert_result(result, turn == 1 ? CT_PASS : CT_FAIL, "");
    }
}

static void addresses_are_the_childs(void **state) {
    static const int constant = 1;
    assert_crash(*(volatile int *)&constant = 2, ct_reexec(), ct_address(&constant));
    expect_if_unwrapped(CT_PASS, "", divide_by_zero, ct_reexec(),
                        ct_setup(install_skip_divide, NULL), ct_resumes(), ct_handler(skip_divide),
                        ct_in_function("divide_by_zero"));
}

static void earlier_output_does_not_count(void **state) {
    (void)fputs("earlier\n", stderr);
    expect_fail("it is empty", write_null, ct_reexec(), ct_stderr("earlier"));
}

static void hang_times_out(void **state) {
    expect_timeout(run(wait_for_ever, ct_reexec(), ct_dies(), ct_timeout_ms(100)));
}

static __attribute__((noinline)) ct_verdict claim_death(bool dies, ct_clause setting) {
    ct_result *result = ct_body_begin(CLAUSES(ct_dies(), setting));
    if (!result)
        CT_BODY(if (dies) _exit(1))
    ct_verdict verdict = ct_result_verdict(result);
    ct_result_free(result);
    return verdict;
}

/* As when a failure ends a test, whose remaining assertions the host then never makes. */
static void earlier_failure_takes_the_child_the_same_way(void **state) {
    const ct_clause settings[] = {ct_timeout_ms(10000), ct_reexec()};
    for (size_t i = 0; i < COUNT(settings); i++) {
        if (claim_death(false, settings[i]) == CT_PASS)
            claim_death(true, ct_reexec());
        assert_int_equal(claim_death(false, ct_reexec()), CT_FAIL);
    }
}

static void *claim_on_thread(void *verdict) {
    *(ct_verdict *)verdict = claim_death(true, ct_reexec());
    return NULL;
}

static void threads_that_look_alike_are_skipped(void **state) {
    ct_verdict verdict = CT_ERROR;
    pthread_t thread;
    claim_death(true, ct_reexec());
    pthread_create(&thread, NULL, claim_on_thread, &verdict);
    pthread_join(thread, NULL);
    assert_int_equal(verdict, CT_SKIP);
}

static void another_course_is_an_error(void **state) {
    if (getenv("TAKE_ANOTHER_COURSE"))
        _exit(3);
    setenv("TAKE_ANOTHER_COURSE", "1", 1);
    expect_error("did not come to this assertion: it exited with status 3", write_null, ct_reexec(),
                 ct_dies());
    assert_false(has_children());
}

int main(int count, char **arguments) {
    const char *observer = getenv("CRASHTEST_OBSERVER");
    is_recorded = observer && strcmp(observer, "recorder") == 0;
    started_as = getpid();
    last_argument = arguments[count - 1];
    arguments[count - 1] = NULL;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(child_is_fresh),
        cmocka_unit_test(each_turn_is_its_own_and_earlier_results_are_recalled),
        cmocka_unit_test(addresses_are_the_childs),
        cmocka_unit_test(earlier_output_does_not_count),
        cmocka_unit_test(hang_times_out),
        cmocka_unit_test(earlier_failure_takes_the_child_the_same_way),
        cmocka_unit_test(threads_that_look_alike_are_skipped),
        cmocka_unit_test(another_course_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
