/* Children that hang, hide, multiply or would dump core. */
#include "library/bodies.h"
#include "library/expect.h"
#include "library/groups.h"
#include "support/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void hang_with_all_blocked(void *unused) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    wait_for_ever(NULL);
}

static void stop_self(void *unused) {
    raise(SIGSTOP);
}

static void spin(void *unused) {
    for (volatile bool spinning = true; spinning;) {
    }
}

static void crash_then_hang(void *unused) {
    divide_by_zero(NULL);
    wait_for_ever(NULL);
}

static void every_hang_times_out(void **state) {
    void (*const bodies[])(void *) = {hang_with_all_blocked, stop_self, spin, crash_then_hang};
    for (size_t i = 0; i < COUNT(bodies); i++)
        expect_timeout(run(bodies[i], ct_setup(install_skip_divide, NULL), ct_stdout("^$"),
                           ct_timeout_ms(50)));
    assert_false(has_children());
}

static void start_daemons(void) {
    int started[2];
    char byte;
    if (pipe(started) != 0)
        _exit(1);
    if (fork() == 0) {
        setsid();
        if (fork() == 0)
            (void)!write(started[1], "", 1);
        hang_with_all_blocked(NULL);
    }
    (void)!read(started[0], &byte, 1);
}

/* The pipe hangs up only once no process is left that holds it. */
#define assert_leaves_nobody(check)                                                                \
    do {                                                                                           \
        int lifeline[2];                                                                           \
        assert_return_code(pipe(lifeline), errno);                                                 \
        check;                                                                                     \
        close(lifeline[1]);                                                                        \
        assert_int_equal(poll(&(struct pollfd){.fd = lifeline[0]}, 1, 0), 1);                      \
        close(lifeline[0]);                                                                        \
    } while (0)

static void start_daemons_and_hang(void *unused) {
    start_daemons();
    wait_for_ever(NULL);
}

static void grandchildren_do_not_outlive_the_verdict(void **state) {
    assert_leaves_nobody(assert_crash(start_daemons(); write_null(NULL), ct_signal(SIGSEGV)));
    assert_leaves_nobody(assert_crash(start_daemons(); exit(3), ct_exits(3)));
    assert_leaves_nobody(assert_survives(start_daemons()));
    assert_leaves_nobody(expect_timeout(run(start_daemons_and_hang, ct_dies(), ct_timeout_ms(50))));
}

static void let_a_grandchild_crash(void *unused) {
    pid_t grandchild = fork();
    if (grandchild == 0)
        write_null(NULL);
    waitpid(grandchild, NULL, 0);
}

static void let_a_grandchild_return(void *unused) {
    pid_t grandchild = fork();
    if (grandchild == 0)
        return;
    waitpid(grandchild, NULL, 0);
    exit(0);
}

static void grandchild_does_not_speak_for_the_child(void **state) {
    expect_fail("no fault", let_a_grandchild_crash, ct_signal(SIGSEGV));
    expect_fail("exited with status 0", let_a_grandchild_return, ct_returns());
}

static void *crash_this_thread(void *unused) {
    write_null(NULL);
    return NULL;
}

static void crash_another_thread(void *unused) {
    pthread_t thread;
    pthread_create(&thread, NULL, crash_this_thread, NULL);
    pthread_join(thread, NULL);
}

static void fault_on_another_thread_is_seen(void **state) {
    expect_pass(crash_another_thread, ct_address(NULL), ct_in_function("write_null"), ct_dies());
    expect_fail("\\[thread [0-9]+\\] backtrace.*write_null", crash_another_thread, ct_returns());
}

static void close_everything(void) {
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        close(descriptor);
}

/* The leader of a process group may not start a session. */
static void start_session(void) {
    if (setpgid(0, getpgid(getppid())) != 0 || setsid() < 0)
        _exit(1);
}

static void child_cannot_hide(void **state) {
    assert_crash(close_everything(); write_null(NULL), ct_signal(SIGSEGV), ct_address(NULL));
    assert_crash(start_session(); write_null(NULL), ct_signal(SIGSEGV), ct_address(NULL));
    assert_survives(close_everything(); start_session());
}

static void signal_to_the_group_spares_the_host(void **state) {
    assert_crash(if (getpgrp() == getpid()) kill(0, SIGKILL), ct_killed_by(SIGKILL));
}

static void exec_a_shell_that_aborts(void *unused) {
    execl("/bin/sh", "sh", "-c", "echo replaced; kill -ABRT $$", (char *)NULL);
}

static void child_may_exec(void **state) {
    expect_pass(exec_a_shell_that_aborts, ct_stdout("replaced"), ct_killed_by(SIGABRT));
    expect_traced(CT_PASS, "", exec_a_shell_that_aborts, ct_signal(SIGABRT));
}

static struct rlimit hosts_limit;

static int allow_cores(void **state) {
    getrlimit(RLIMIT_CORE, &hosts_limit);
    setrlimit(RLIMIT_CORE, &(struct rlimit){hosts_limit.rlim_max, hosts_limit.rlim_max});
    return scratch_enter(state);
}

static int restore_cores(void **state) {
    unsetenv("CRASHTEST_CORES");
    setrlimit(RLIMIT_CORE, &hosts_limit);
    return scratch_leave(state);
}

static rlim_t core_limit(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_CORE, &limit);
    return limit.rlim_cur;
}

static void no_core_unless_asked_for(void **state) {
    assert_crash(write_null(NULL), ct_signal(SIGSEGV));
    assert_crash(abort(), ct_signal(SIGABRT));
    assert_int_equal(scratch_count(), 0);
    assert_survives(assert_in_range(core_limit(), 0, 1));
    setenv("CRASHTEST_CORES", "1", 1);
    assert_survives(assert_int_equal(core_limit(), hosts_limit.rlim_max));
}

int test_processes(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_hang_times_out),
        cmocka_unit_test(grandchildren_do_not_outlive_the_verdict),
        cmocka_unit_test(grandchild_does_not_speak_for_the_child),
        cmocka_unit_test(fault_on_another_thread_is_seen),
        cmocka_unit_test(child_cannot_hide),
        cmocka_unit_test(signal_to_the_group_spares_the_host),
        cmocka_unit_test(child_may_exec),
        cmocka_unit_test_setup_teardown(no_core_unless_asked_for, allow_cores, restore_cores),
    };
    return cmocka_run_group_tests_name("processes", tests, NULL, NULL);
}
