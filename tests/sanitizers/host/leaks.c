/* LeakSanitizer stops the child's threads with ptrace, so the tracer has to let go first. */
#include "bugs.h"
#include "host.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/wait.h>

static void *volatile kept;

static void assert_statuses_hold(void) {
    passes(exit(0), ct_exits(0));
    passes(exit(7), ct_exits(7));
    expect(CT_FAIL, "status 7", exit(7), ct_exits(0));
    expect(CT_FAIL, "status 0", exit(0), ct_dies());
    passes(kept = malloc(1), ct_returns());
}

static void assert_leaks_show(void) {
    expect(CT_FAIL, "^unexpected finding: LeakSanitizer reported memory-leak", (leak(24), exit(0)),
           ct_exits(0));
    expect(CT_FAIL, "^unexpected finding", (leak(24), exit(1)), ct_dies());
    expect(CT_FAIL, "^unexpected finding", leak(24), ct_returns());
    passes(leak(24), ct_returns(), ct_sanitizer("^memory-leak$"));
}

static void only_a_real_leak_fails(void **state) {
    (void)state;
    assert_statuses_hold();
    assert_leaks_show();
    passes((leak(24), abort()), ct_killed_by(SIGABRT));
    expect(CT_FAIL, "memory-leak", (closefrom(0), leak(24), exit(1)), ct_dies());
}

static void a_host_may_ignore_sigchld(void **state) {
    (void)state;
    (void)signal(SIGCHLD, SIG_IGN);
    assert_statuses_hold();
    assert_leaks_show();
    passes(execute_self(NULL), ct_exits(0));
    (void)signal(SIGCHLD, SIG_DFL);
}

static sem_t started;
static sem_t finish;

static void *hold_a_block(void *unused) {
    void *volatile block = malloc(4096);
    sem_post(&started);
    TEMP_FAILURE_RETRY(sem_wait(&finish));
    free(block);
    return unused;
}

static pthread_t start_holder(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, hold_a_block, NULL) != 0)
        abort();
    TEMP_FAILURE_RETRY(sem_wait(&started));
    return thread;
}

static void *exit_with_7(void *unused) {
    (void)unused;
    exit(7);
}

static void exit_on_a_thread(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, exit_with_7, NULL) == 0)
        pthread_join(thread, NULL);
}

static void the_child_may_have_threads(void **state) {
    (void)state;
    passes((start_holder(), start_holder(), exit(7)), ct_exits(7));
    passes((start_holder(), exit_on_a_thread()), ct_exits(7));
    passes(start_holder(), ct_returns());
    expect(CT_FAIL, "memory-leak", (start_holder(), leak(24), exit(0)), ct_exits(0));
}

static void exit_as_a_grandchild_does(size_t leaked) {
    int status = 0;
    pid_t other = fork();
    if (other == 0) {
        if (leaked)
            leak(leaked);
        exit(7);
    }
    waitpid(other, &status, 0);
    _exit(WEXITSTATUS(status));
}

static void other_processes_are_checked_too(void **state) {
    (void)state;
    passes(exit_as_a_grandchild_does(0), ct_exits(7));
    expect(CT_FAIL, "memory-leak", exit_as_a_grandchild_does(24), ct_dies());
    passes(execute_self(NULL), ct_exits(0));
    expect(CT_FAIL, "memory-leak", execute_self("commit-leak"), ct_dies());
}

/* In the child that thread is gone, and nothing points at its block. */
static void a_host_threads_memory_is_no_leak(void **state) {
    (void)state;
    pthread_t holder = start_holder();
    assert_statuses_hold();
    assert_leaks_show();
    sem_post(&finish);
    pthread_join(holder, NULL);
}

static atomic_bool is_done;

static void *churn(void *unused) {
    for (size_t turn = 0; !is_done; turn++) {
        void *block = malloc(64 + turn * 37 % 1000);
        __asm__ volatile("" : : "r"(block));
        usleep(200);
        free(block);
    }
    return unused;
}

static void nor_is_that_of_a_busy_one(void **state) {
    (void)state;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, churn, NULL), 0);
    for (int i = 0; i < 12; i++)
        passes(exit(3), ct_exits(3));
    assert_leaks_show();
    is_done = true;
    pthread_join(thread, NULL);
}

static void write_through_a_buffer(void) {
    (void)fputs("buffered", fdopen(dup(STDOUT_FILENO), "w"));
}

static void the_hosts_threads_leave_the_output_alone(void **state) {
    (void)state;
    static const char remark[] =
        "==1==Running thread 2 was not suspended. False leaks are possible.";
    pthread_t holder = start_holder();
    passes((fputs(remark, stderr), write_through_a_buffer(), exit(3)), ct_exits(3));
    assert_string_equal(ct_result_stderr(latest), remark);
    assert_string_equal(ct_result_stdout(latest), "buffered");
    passes(leak(24), ct_sanitizer("memory-leak"), ct_stderr("Direct leak"));
    sem_post(&finish);
    pthread_join(holder, NULL);
}

/* Its complement hides the pointer from LeakSanitizer. */
static volatile uintptr_t hidden[8];

static void free_hidden(void) {
    for (size_t i = 0; i < sizeof hidden / sizeof hidden[0]; i++)
        free((void *)~hidden[i]);
}

static void the_hosts_leaks_excuse_only_themselves(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof hidden / sizeof hidden[0]; i++)
        hidden[i] = ~(uintptr_t)malloc(4096);
    assert_statuses_hold();
    assert_leaks_show();
    expect(CT_FAIL, "there was none", (void)0, ct_sanitizer("memory-leak"));
    expect(CT_FAIL, "memory-leak", (free_hidden(), leak(24)), ct_returns());
    free_hidden();
}

int test_leaks(void) {
    sem_init(&started, 0, 0);
    sem_init(&finish, 0, 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_real_leak_fails),
        cmocka_unit_test(a_host_may_ignore_sigchld),
        cmocka_unit_test(the_child_may_have_threads),
        cmocka_unit_test(other_processes_are_checked_too),
        cmocka_unit_test(the_hosts_leaks_excuse_only_themselves),
        cmocka_unit_test(a_host_threads_memory_is_no_leak),
        cmocka_unit_test(nor_is_that_of_a_busy_one),
        cmocka_unit_test(the_hosts_threads_leave_the_output_alone),
    };
    return build.lsan ? cmocka_run_group_tests(tests, NULL, NULL) : 0;
}
