/* Counters, and their dump on SIGUSR2. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <crashtest/attributes.h>

#include "child.h"
#include "testing.h"

enum { MOST_COUNTERS = 256, LONGEST_NAME = 55, LARGEST_DUMP = 32768 };

static int ends[2];
static bool writes_are_awkward;
static unsigned writes;

/* No pipe or file cuts a small write short on demand, so the test stands in for the kernel. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
long __real_syscall(long number, ...);

CT_NO_SANITIZE long __wrap_syscall(long number, long a, long b, long c, long d, long e) {
    if (number == SYS_write && writes_are_awkward) {
        if (++writes % 3 == 0) {
            errno = writes % 2 ? EINTR : EAGAIN;
            return -1;
        }
        c = c > 7 ? 7 : c;
    }
    return __real_syscall(number, a, b, c, d, e);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static ct_counter *counter_of(const char *name, uint64_t value) {
    ct_counter *counter = NULL;
    CT_REQUIRE(ct_counter_register(name, &counter) == 0);
    ct_counter_set(counter, value);
    return counter;
}

static void install_on_pipe(void) {
    CT_REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
    CT_REQUIRE(ct_counters_install(ends[1]) == 0);
}

static void send_signal(void) {
    __asm__ volatile("" : : : "memory"); /* glibc declares that raise calls nothing of ours. */
    CT_REQUIRE(raise(SIGUSR2) == 0);
    __asm__ volatile("" : : : "memory");
}

static bool signal_dumps(const char *expected) {
    static char dump[LARGEST_DUMP];
    send_signal();
    ssize_t size = read(ends[0], dump, sizeof dump - 1);
    dump[size > 0 ? size : 0] = '\0';
    return strcmp(dump, expected) == 0;
}

CT_CHILD_TEST(every_length_of_number_is_right) {
    install_on_pipe();
    CT_REQUIRE(signal_dumps(""));
    ct_counter *counter = counter_of("n", UINT64_MAX);
    CT_REQUIRE(signal_dumps("n: 18446744073709551615\n"));
    uint64_t power = 1;
    for (int digits = 1; digits <= 20; digits++, power *= digits <= 20 ? 10 : 1) {
        for (uint64_t value = power - 1; value <= power; value++) {
            char expected[32];
            (void)snprintf(expected, sizeof expected, "n: %" PRIu64 "\n", value);
            ct_counter_set(counter, value);
            CT_REQUIRE(signal_dumps(expected));
        }
    }
}

CT_CHILD_TEST(a_full_table_gets_through_short_writes) {
    static char expected[LARGEST_DUMP];
    size_t size = 0;
    for (int i = 0; i < MOST_COUNTERS; i++) {
        char name[LONGEST_NAME + 1];
        (void)snprintf(name, sizeof name, "%055d", i);
        counter_of(name, UINT64_MAX);
        size += (size_t)snprintf(expected + size, sizeof expected - size, "%s: %" PRIu64 "\n", name,
                                 UINT64_MAX);
    }
    ct_counter *extra = NULL;
    CT_REQUIRE(ct_counter_register("extra", &extra) == ENOSPC && !extra);
    install_on_pipe();
    writes_are_awkward = true;
    CT_REQUIRE(signal_dumps(expected));
    CT_REQUIRE(writes > size / 7);
}

CT_CHILD_TEST(a_name_is_copied_and_has_one_counter) {
    char name[] = "queues";
    ct_counter *first = counter_of(name, 5);
    ct_counter *again = NULL;
    name[0] = 'X';
    CT_REQUIRE(ct_counter_register("queues", &again) == 0 && again == first);
    ct_counter_add(again, -2);
    ct_counter_add(counter_of("queue", 0), -1);
    install_on_pipe();
    CT_REQUIRE(signal_dumps("queues: 3\nqueue: 18446744073709551615\n"));
}

CT_CHILD_TEST(bad_arguments_are_refused) {
    char long_name[LONGEST_NAME + 2] = {0};
    memset(long_name, 'x', LONGEST_NAME + 1);
    ct_counter *counter = counter_of("good", 1);
    CT_REQUIRE(ct_counter_register(long_name, &counter) == ENAMETOOLONG && !counter);
    CT_REQUIRE(ct_counter_register(NULL, &counter) == EINVAL);
    CT_REQUIRE(ct_counter_register("", &counter) == EINVAL);
    CT_REQUIRE(ct_counter_register("two\nlines", &counter) == EINVAL);
    CT_REQUIRE(ct_counter_register("name", NULL) == EINVAL);
    ct_counter_add(counter, 1);
    ct_counter_set(counter, 1);
    CT_REQUIRE(ct_counters_uninstall() == ENOENT);
    install_on_pipe();
    CT_REQUIRE(ct_counters_install(-1) == EBADF);
    CT_REQUIRE(ct_counters_install(ends[0]) == EBADF);
    CT_REQUIRE(signal_dumps("good: 1\n"));
}

static void *register_and_count(void *unused) {
    for (int i = 0; i < 1000; i++) {
        ct_counter *counter = NULL;
        CT_REQUIRE(ct_counter_register("shared", &counter) == 0);
        ct_counter_add(counter, 1);
    }
    return unused;
}

CT_CHILD_TEST(threads_share_a_counter) {
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        CT_REQUIRE(pthread_create(&threads[i], NULL, register_and_count, NULL) == 0);
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    install_on_pipe();
    CT_REQUIRE(signal_dumps("shared: 4000\n"));
}

static void earlier(int signo, siginfo_t *info, void *context) {
    CT_REQUIRE(signo == SIGUSR2 && info->si_code == SI_TKILL && context);
    CT_REQUIRE(write(ends[1], "earlier\n", 8) == 8);
}

CT_CHILD_TEST(the_previous_handler_runs_after_the_dump) {
    counter_of("n", 1);
    ct_set_handler(SIGUSR2, earlier, SA_RESETHAND, NULL);
    install_on_pipe();
    install_on_pipe();
    CT_REQUIRE(signal_dumps("n: 1\nearlier\n"));
    CT_REQUIRE(signal_dumps("n: 1\n"));
}

static struct sigaction beneath_later;

static void later_without_siginfo(int signo) {
    beneath_later.sa_sigaction(signo, NULL, NULL);
}

CT_CHILD_TEST(a_later_plain_handler_gets_a_dump) {
    counter_of("n", 1);
    install_on_pipe();
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = later_without_siginfo}, &beneath_later);
    CT_REQUIRE(signal_dumps("n: 1\n"));
}

/* The other claim keeps the library's handler in place. */
static void signal_after_uninstall(void) {
    CT_REQUIRE(ct_chain_install(SIGUSR2, ct_claim_nothing) == 0);
    counter_of("n", 1);
    install_on_pipe();
    CT_REQUIRE(ct_counters_uninstall() == 0);
    send_signal();
}

static void uninstalling_brings_the_default_back(void **state) {
    (void)state;
    ct_assert_killed_by(ct_child_run(signal_after_uninstall), SIGUSR2);
}

static bool is_pending(int signo) {
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, signo);
}

CT_CHILD_TEST(a_closed_pipe_harms_nothing) {
    counter_of("n", 1);
    install_on_pipe();
    close(ends[0]);
    errno = EDOM;
    send_signal();
    CT_REQUIRE(errno == EDOM);

    sigset_t only_sigpipe;
    sigemptyset(&only_sigpipe);
    sigaddset(&only_sigpipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &only_sigpipe, NULL);
    send_signal();
    CT_REQUIRE(!is_pending(SIGPIPE));
    CT_REQUIRE(write(ends[1], "x", 1) < 0);
    send_signal();
    CT_REQUIRE(is_pending(SIGPIPE));
}

CT_CHILD_TEST(a_file_size_limit_harms_nothing) {
    int file = memfd_create("dump", 0);
    struct rlimit before;
    CT_REQUIRE(getrlimit(RLIMIT_FSIZE, &before) == 0);
    counter_of("buffers", 1);
    CT_REQUIRE(ct_counters_install(file) == 0);
    CT_REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max}) == 0);
    send_signal();
    CT_REQUIRE(setrlimit(RLIMIT_FSIZE, &before) == 0);
    CT_REQUIRE(lseek(file, 0, SEEK_END) == 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_of_number_is_right),
        cmocka_unit_test(a_full_table_gets_through_short_writes),
        cmocka_unit_test(a_name_is_copied_and_has_one_counter),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(threads_share_a_counter),
        cmocka_unit_test(the_previous_handler_runs_after_the_dump),
        cmocka_unit_test(a_later_plain_handler_gets_a_dump),
        cmocka_unit_test(uninstalling_brings_the_default_back),
        cmocka_unit_test(a_closed_pipe_harms_nothing),
        cmocka_unit_test(a_file_size_limit_harms_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
