/* ct_interrupt: a signal at every instruction. */
#include "library/expect.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Instrumented code, or a wrapper of a system call, has many times the points. */
#define PLAIN CT_NO_SANITIZE __attribute__((noinline)) static
#define EVERYWHERE(handler) ct_setup(handle, (void *)(handler)), ct_interrupt(SIGPROF)

enum { SKIPPED = 77 };

static volatile long low, high, ticks;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_flag spin_lock = ATOMIC_FLAG_INIT;
static volatile long *shared;
static int ends[2];

static void handle(void *handler) {
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = (sighandler_t)handler}, NULL);
}

PLAIN void tick(int signo) {
    ticks++;
}

PLAIN void check_pair(int signo) {
    if (low != high)
        _exit(3);
}

PLAIN void abort_if_torn(int signo) {
    if (low != high)
        abort();
}

enum { SECOND_STORE = __LINE__ + 3 };
PLAIN void update_pair(void *unused) {
    low = 1;
    high = 1;
}

PLAIN void update_pair_blocked(void *unused) {
    static const sigset_t blocked = {{1UL << (SIGPROF - 1)}};
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, NULL, sizeof(long));
    update_pair(NULL);
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &blocked, NULL, sizeof(long));
}

PLAIN void lock_mutex(void *unused) {
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

PLAIN void spin(void *unused) {
    while (atomic_flag_test_and_set(&spin_lock)) {
    }
    atomic_flag_clear(&spin_lock);
}

PLAIN void spoil_errno(int signo) {
    errno = EBADF;
}

PLAIN void read_errno(void *unused) {
    *(volatile int *)&errno = ENOENT;
    if (*(volatile int *)&errno != ENOENT)
        _exit(4);
}

static void a_torn_update_is_named_and_replayed(void **state) {
    char pattern[128];
    (void)snprintf(pattern, sizeof pattern, "update_pair \\([^)]*interrupts.c:%d\\).*status 3",
                   SECOND_STORE);
    ct_result *result = run(update_pair, EVERYWHERE(check_pair), ct_returns());
    const char *replay = strstr(ct_result_reason(result), "ct_interrupt_at(SIGPROF, ");
    size_t point = replay ? strtoul(strchr(replay, ' '), NULL, 10) : 0;
    assert_result(result, CT_FAIL, pattern);
    expect_fail("status 3", update_pair, ct_setup(handle, (void *)check_pair), ct_returns(),
                ct_interrupt_at(SIGPROF, point));
    expect_pass(update_pair, ct_setup(handle, (void *)check_pair), ct_returns(),
                ct_interrupt_at(SIGPROF, point - 1));
    expect(CT_SKIP, "did not reach", update_pair, ct_returns(), ct_interrupt_at(SIGPROF, 999));
    expect_fail("SIGABRT", update_pair, EVERYWHERE(abort_if_torn), ct_returns());
}

static void a_real_time_signal_is_replayed_by_its_number(void **state) {
    expect_fail("give ct_interrupt_at\\(40, 1\\)", update_pair, ct_returns(), ct_interrupt(40));
}

static void a_blocked_signal_waits(void **state) {
    expect_pass(update_pair_blocked, EVERYWHERE(check_pair), ct_returns());
}

static void a_statement_is_interrupted(void **state) {
    assert_survives(update_pair(NULL), EVERYWHERE(tick));
    ct_result *result = ct_body_begin(CLAUSES(EVERYWHERE(check_pair), ct_returns()));
    if (!result)
        CT_BODY(low = 1; high = 1)
    assert_result(result, CT_FAIL, "of [0-9]{1,2} points: a_statement_is_interrupted");
}

/* With this timeout, waiting for one would outlast the test. */
static void a_deadlock_is_proven(void **state) {
    expect_fail("lock_mutex \\(.*hang", lock_mutex, EVERYWHERE(lock_mutex), ct_returns(),
                ct_timeout_ms(1000000));
    expect_fail("spin \\(.*hang", spin, EVERYWHERE(spin), ct_returns(), ct_timeout_ms(1000000));
}

static void a_lost_errno_is_found(void **state) {
    expect_fail("read_errno.*status 4", read_errno, EVERYWHERE(spoil_errno), ct_returns());
}

PLAIN void say(int signo) {
    if (syscall(SYS_write, STDOUT_FILENO, "!", 1) != 1)
        _exit(1);
}

PLAIN void say_two(void *unused) {
    if (syscall(SYS_write, STDOUT_FILENO, "a", 1) != 1 ||
        syscall(SYS_write, STDOUT_FILENO, "b", 1) != 1)
        _exit(1);
}

static void each_point_has_its_own_output(void **state) {
    expect_pass(say_two, EVERYWHERE(say), ct_stdout("^(!ab|a!b|ab!)$"));
    expect_fail("stdout", say_two, EVERYWHERE(say), ct_stdout("ab"));
    expect_pass(update_pair, ct_interrupt(SIGTERM), ct_killed_by(SIGTERM));
}

static void open_pipe(void *unused) {
    if (pipe(ends) != 0 || write(ends[1], "x", 1) != 1 || close(ends[1]) != 0)
        abort();
}

PLAIN void read_pipe(void *unused) {
    static char byte;
    if (syscall(SYS_read, ends[0], &byte, 1) != 1)
        _exit(5);
}

static void share_memory(void *unused) {
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

PLAIN void count_in_shared(void *unused) {
    if (++*shared != 1)
        _exit(6);
}

static void *answer(void *unused) {
    while (!ticks)
        usleep(100);
    high = 1;
    return NULL;
}

static void start_thread(void *unused) {
    pthread_t thread;
    pthread_create(&thread, NULL, answer, NULL);
}

PLAIN void await_answer(int signo) {
    ticks = 1;
    while (!high)
        sched_yield();
}

static void what_a_copy_would_share_or_lack_is_run_afresh(void **state) {
    expect_pass(read_pipe, ct_setup(open_pipe, NULL), EVERYWHERE(tick), ct_returns());
    expect_pass(count_in_shared, ct_setup(share_memory, NULL), EVERYWHERE(tick), ct_returns());
    expect_pass(update_pair, ct_setup(start_thread, NULL), EVERYWHERE(await_answer), ct_returns());
    expect_fail("update_pair", update_pair, ct_setup(start_thread, NULL), EVERYWHERE(check_pair),
                ct_returns());
}

static void what_runs_use_up_is_a_skip(void **state) {
    share_memory(NULL);
    expect(CT_SKIP, "the same way each time", count_in_shared, EVERYWHERE(tick), ct_returns());
    munmap((void *)shared, sizeof *shared);
}

PLAIN void read_clock(void *unused) {
    static struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
}

static void handle_trap(void *unused) {
    (void)signal(SIGTRAP, tick);
}

PLAIN void block_trap(void *unused) {
    static const sigset_t trap = {{1UL << (SIGTRAP - 1)}};
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &trap, NULL, sizeof(long));
    syscall(SYS_tgkill, getpid(), gettid(), SIGTRAP);
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &trap, NULL, sizeof(long));
}

static void a_handler_of_sigtrap_is_kept(void **state) {
    expect_pass(block_trap, ct_setup(handle_trap, NULL), EVERYWHERE(tick), ct_returns());
}

static void a_clock_can_be_read(void **state) {
    expect_pass(read_clock, EVERYWHERE(tick), ct_returns());
}

static void block(void *unused) {
    sigprocmask(SIG_BLOCK, &(sigset_t){{1UL << (SIGPROF - 1)}}, NULL);
}

static void a_signal_that_cannot_arrive_is_no_pass(void **state) {
    expect(CT_SKIP, "ignores SIGPROF", update_pair, EVERYWHERE(SIG_IGN), ct_returns());
    expect(CT_SKIP, "blocked", update_pair, ct_setup(block, NULL), EVERYWHERE(tick), ct_returns());
    expect_error("not a signal that", update_pair, ct_interrupt(SIGKILL), ct_returns());
    expect_error("no claim", update_pair, ct_interrupt(SIGPROF));
}

PLAIN void never_end(void *unused) {
    for (;;)
        ticks++;
}

static void the_limit_is_a_skip(void **state) {
    expect(CT_SKIP, "limit of 100000", never_end, EVERYWHERE(tick), ct_returns(),
           ct_timeout_ms(1000));
}

static void the_recorder_skips(void **state) {
    expect(CT_SKIP, "needs the tracer|ThreadSanitizer", update_pair, EVERYWHERE(tick),
           ct_returns());
}

int main(int argc, char **argv) {
    const struct CMUnitTest slow[] = {
        cmocka_unit_test(the_limit_is_a_skip), cmocka_unit_test(each_point_has_its_own_output),
        cmocka_unit_test(a_deadlock_is_proven), cmocka_unit_test(a_clock_can_be_read),
        cmocka_unit_test(a_handler_of_sigtrap_is_kept)};
    const struct CMUnitTest recorded[] = {cmocka_unit_test(the_recorder_skips)};
    const struct CMUnitTest traced[] = {
        cmocka_unit_test(a_torn_update_is_named_and_replayed),
        cmocka_unit_test(a_real_time_signal_is_replayed_by_its_number),
        cmocka_unit_test(a_blocked_signal_waits),
        cmocka_unit_test(a_statement_is_interrupted),
        cmocka_unit_test(a_lost_errno_is_found),
        cmocka_unit_test(what_a_copy_would_share_or_lack_is_run_afresh),
        cmocka_unit_test(what_runs_use_up_is_a_skip),
        cmocka_unit_test(a_signal_that_cannot_arrive_is_no_pass),
    };
    const char *observer = getenv("CRASHTEST_OBSERVER");
    if (observer && strcmp(observer, "recorder") == 0)
        return cmocka_run_group_tests(recorded, NULL, NULL);
    ct_result *result = run(update_pair, ct_returns(), ct_interrupt_at(SIGWINCH, 1));
    bool is_under_tsan = strstr(ct_result_reason(result), "ThreadSanitizer holds");
    ct_result_free(result);
    if (is_under_tsan)
        return SKIPPED;
    return argc > 1 ? cmocka_run_group_tests(slow, NULL, NULL)
                    : cmocka_run_group_tests(traced, NULL, NULL);
}
