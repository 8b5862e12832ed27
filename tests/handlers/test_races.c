/* Signals that meet other threads: during an install, at a one-shot handler, in a system call. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "child.h"
#include "faults.h"
#include "testing.h"

enum { ROUNDS = 20000, ONE_SHOT_ROUNDS = 50 };

static atomic_int *calls; /* Shared with the parent. */
static atomic_bool finished;

static void count_call(int signo, siginfo_t *info, void *context) {
    (void)info;
    atomic_fetch_add(calls, 1);
    if (signo == SIGTRAP)
        ct_context_pass_breakpoint(context);
}

static pthread_t start(void *(*body)(void *)) {
    pthread_t thread = 0;
    CT_REQUIRE(pthread_create(&thread, NULL, body, NULL) == 0);
    return thread;
}

static void *install_and_uninstall(void *unused) {
    while (!atomic_load(&finished)) {
        CT_REQUIRE(ct_chain_install(SIGTRAP, ct_claim_nothing) == 0);
        int error = ct_chain_uninstall(SIGTRAP, ct_claim_nothing);
        CT_REQUIRE(error == 0 || error == ENOENT);
    }
    return unused;
}

CT_CHILD_TEST(no_signal_is_lost_while_others_install) {
    if (CT_SANITIZER_WRAPS_HANDLERS) /* Their own table of handlers is not updated atomically. */
        ct_child_skip();
    atomic_store(calls, 0);
    ct_set_handler(SIGTRAP, count_call, 0, NULL);
    pthread_t first = start(install_and_uninstall);
    pthread_t second = start(install_and_uninstall);
    for (int round = 0; round < ROUNDS; round++)
        ct_fault_breakpoint();
    atomic_store(&finished, true);
    CT_REQUIRE(pthread_join(first, NULL) == 0 && pthread_join(second, NULL) == 0);
    CT_REQUIRE(atomic_load(calls) == ROUNDS);
    CT_REQUIRE(ct_current_action(SIGTRAP).sa_sigaction == count_call);
}

/* Lets both threads reach the previous action at the same moment. */
static bool wait_for_both(int signo, siginfo_t *info, void *context) {
    static atomic_int arrived;
    atomic_fetch_add(&arrived, 1);
    while (atomic_load(&arrived) < 2)
        sched_yield();
    return ct_claim_nothing(signo, info, context);
}

static void *hit_breakpoint(void *unused) {
    ct_fault_breakpoint();
    return unused;
}

static void race_for_one_shot(void) {
    ct_set_handler(SIGTRAP, count_call, (int)SA_RESETHAND, NULL);
    CT_REQUIRE(ct_chain_install(SIGTRAP, wait_for_both) == 0);
    pthread_t other = start(hit_breakpoint);
    ct_fault_breakpoint();
    pthread_join(other, NULL);
}

static void rule6_only_one_thread_gets_a_one_shot_handler(void **state) {
    (void)state;
    for (int round = 0; round < ONE_SHOT_ROUNDS; round++) {
        atomic_store(calls, 0);
        ct_assert_killed_by(ct_child_run(race_for_one_shot), SIGTRAP);
        assert_in_range(atomic_load(calls), 0, 1); /* The loser may kill the winner first. */
    }
}

static int channel[2];
static pthread_t reader;

/* The state in /proc/self/stat is the first thread's. */
static bool reader_is_asleep(void) {
    char text[512] = "";
    int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    CT_REQUIRE(file >= 0 && read(file, text, sizeof text - 1) > 0);
    close(file);
    return strstr(text, ") S ") != NULL;
}

static void *interrupt_reader(void *unused) {
    while (!reader_is_asleep())
        sched_yield();
    CT_REQUIRE(pthread_kill(reader, SIGUSR2) == 0);
    return unused;
}

/* Gives a restarted read its byte. */
static void feed_reader(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
    CT_REQUIRE(write(channel[1], "x", 1) == 1);
}

static bool claim_and_feed_reader(int signo, siginfo_t *info, void *context) {
    feed_reader(signo, info, context);
    return true;
}

static bool read_is_restarted(void) {
    if (CT_SANITIZER_WRAPS_HANDLERS) /* TSan runs the handler only once the read has returned. */
        ct_child_skip();
    CT_REQUIRE(pipe2(channel, O_CLOEXEC) == 0);
    reader = pthread_self();
    pthread_t interrupter = start(interrupt_reader);
    char byte = 0;
    ssize_t length = read(channel[0], &byte, 1);
    CT_REQUIRE(length == 1 || errno == EINTR);
    CT_REQUIRE(pthread_join(interrupter, NULL) == 0);
    return length == 1;
}

CT_CHILD_TEST(a_claimed_signal_restarts_a_read) {
    CT_REQUIRE(ct_chain_install(SIGUSR2, claim_and_feed_reader) == 0 && read_is_restarted());
}

CT_CHILD_TEST(a_previous_handler_decides_whether_a_read_restarts) {
    for (int restart = 0; restart < 2; restart++) {
        ct_set_handler(SIGUSR2, feed_reader, restart ? SA_RESTART : 0, NULL);
        CT_REQUIRE(read_is_restarted() == restart);
        CT_REQUIRE(ct_chain_install(SIGUSR2, ct_claim_nothing) == 0);
        CT_REQUIRE(read_is_restarted() == restart);
    }
}

int main(void) {
    calls = mmap(NULL, sizeof *calls, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (calls == MAP_FAILED)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_signal_is_lost_while_others_install),
        cmocka_unit_test(rule6_only_one_thread_gets_a_one_shot_handler),
        cmocka_unit_test(a_claimed_signal_restarts_a_read),
        cmocka_unit_test(a_previous_handler_decides_whether_a_read_restarts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
