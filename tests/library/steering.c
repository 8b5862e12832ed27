/* Recoveries, counts, second faults, failing calls and input, as clauses of a death test. */
#include "library/bodies.h"
#include "library/expect.h"
#include "library/groups.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BEFORE = 2, AFTER = 40 };

FRAME static void milestone(void) {
    if (write(STDOUT_FILENO, "go\n", 3) != 3)
        _exit(1);
}

static void recover_often(void *unused) {
    for (int i = 0; i < BEFORE + AFTER; i++) {
        if (i == BEFORE)
            milestone();
        recover_from_null(NULL);
    }
}

FRAME static void report(int signo, siginfo_t *info, void *context) {
    milestone();
    _exit(open("/dev/null", O_RDONLY) < 0 ? errno : 0);
}

static void exit_with_size_of_input(void *unused) {
    char bytes[5];
    _exit((int)read(STDIN_FILENO, bytes, sizeof bytes));
}

static void recoveries_are_told_apart(void **state) {
    expect_traced(CT_PASS, "", divide_by_zero, on_fpe(skip_divide), ct_recovery(CT_RECOVERY_NEXT));
    expect_traced(CT_FAIL, "the recovery was jump", recover_from_null, on_segv(jump_back),
                  ct_recovery(CT_RECOVERY_NEXT));
    expect_traced(CT_PASS, "", divide_by_zero, on_fpe(skip_divide),
                  ct_resumes_in("divide_by_zero"));
    expect_traced(CT_FAIL, "no handler ran", write_null, ct_resumes_in("write_null"));
}

static void faults_are_counted_from_a_point(void **state) {
    expect_traced(CT_PASS, "", recover_often, on_segv(jump_back), ct_faults(BEFORE + AFTER));
    expect_traced(CT_PASS, "", recover_often, on_segv(jump_back), ct_after("stdout:go"),
                  ct_faults(AFTER));
    expect_traced(CT_FAIL, "counted 40", recover_often, on_segv(jump_back),
                  ct_after("symbol:milestone"), ct_faults_between(0, AFTER - 1));
    expect_traced(CT_ERROR, "before it reached", do_nothing, ct_after("stdout:go"), ct_faults(0));
}

static void a_second_fault_goes_into_the_handler(void **state) {
    expect_traced(CT_PASS, "", write_null, on_segv(report), ct_then("undefined-instruction"),
                  ct_then_at("milestone"), ct_killed_by(SIGILL));
    expect_traced(CT_PASS, "", write_null, on_segv(report), ct_then(CRASH_DIVIDE),
                  ct_killed_by(DIVIDE_SIGNAL));
    expect_traced(CT_ERROR, "never went in", write_null, ct_then(CRASH_DIVIDE), ct_dies());
}

static void a_call_fails_in_the_handler(void **state) {
    expect_traced(CT_PASS, "", write_null, on_segv(report), ct_fail_call(SYS_openat, EMFILE),
                  ct_exits(EMFILE));
}

static void the_input_is_a_file(void **state) {
    expect_pass(exit_with_size_of_input, ct_stdin("/dev/zero"), ct_exits(5));
    expect_error("cannot read /missing", do_nothing, ct_stdin("/missing"), ct_returns());
}

static void misuse_is_an_error(void **state) {
    expect_error("bad ct_recovery", do_nothing, ct_recovery(0));
    expect_error("bad ct_then", do_nothing, ct_then("null"), ct_dies());
    expect_error("bad ct_after", do_nothing, ct_after("go"), ct_dies());
    expect_error("bad ct_fail_call", do_nothing, ct_fail_call(SYS_read, 0), ct_dies());
    expect_error("no ct_then", do_nothing, ct_then_at("main"), ct_dies());
    expect_error("contradictory", do_nothing, ct_faults(0), ct_signal(SIGSEGV));
}

int test_steering(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recoveries_are_told_apart),
        cmocka_unit_test(faults_are_counted_from_a_point),
        cmocka_unit_test(a_second_fault_goes_into_the_handler),
        cmocka_unit_test(a_call_fails_in_the_handler),
        cmocka_unit_test(the_input_is_a_file),
        cmocka_unit_test(misuse_is_an_error),
    };
    return cmocka_run_group_tests_name("steering", tests, NULL, NULL);
}
