#include "checks/counters_child.h"

#include "base/msan.h"
#include "checks/give_up.h"
#include "checks/subject.h"
#include "inspect/sanitizers/runtimes.h"
#include "observe/child/child.h"
#include "observe/task.h"

#include <crashtest/handlers.h>

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct {
    const char *name;
    uint64_t value;
} samples[] = {
    {"contexts", 0},       {"queues", 9},        {"buffers", 10},
    {"events", 1UL << 32}, {"bytes", 1UL << 63}, {"most", UINT64_MAX},
};

const char ct_expected_dump[] = "contexts: 0\nqueues: 9\nbuffers: 10\nevents: 4294967296\n"
                                "bytes: 9223372036854775808\nmost: 18446744073709551615\n";

static void require(int error) {
    if (error)
        ct_give_up("the check cannot go on", error);
}

static void install_counters(int descriptor) {
    for (size_t i = 0; i < CT_COUNT(samples); i++) {
        ct_counter *counter = NULL;
        require(ct_counter_register(samples[i].name, &counter));
        ct_counter_set(counter, samples[i].value);
    }
    require(ct_counters_install(descriptor));
}

/* A subject that blocks the signal takes it with sigwait or the like, and not in a handler. */
static bool has_new_handler(const struct sigaction *before) {
    struct sigaction now = {0};
    sigset_t blocked;
    sigaction(SIGUSR2, NULL, &now);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return now.sa_handler != SIG_DFL && now.sa_handler != SIG_IGN &&
           now.sa_handler != before->sa_handler && !sigismember(&blocked, SIGUSR2);
}

/* Ends the child if there is no handler to check. */
static void install(const ct_subject *subject, int dump_descriptor) {
    struct sigaction before = {0};
    sigaction(SIGUSR2, NULL, &before);
    ct_installer foreign = subject->library ? ct_subject_load(subject) : NULL;
    ct_msan_leave_harness();
    if (foreign)
        foreign();
    else
        install_counters(dump_descriptor);
    ct_msan_enter_harness();
    ct_child_facts()->has_handler = has_new_handler(&before);
    if (!ct_child_facts()->has_handler) {
        ct_child_ready();
        ct_child_return();
    }
}

/* Between two looks at another thread's progress. */
static void give_way(void) {
    usleep(100);
}

void ct_usr2_once(const ct_subject *subject) {
    install(subject, STDOUT_FILENO);
    ct_child_ready();
    kill(getpid(), SIGUSR2);
}

typedef struct {
    pthread_t thread;
    atomic_ulong rounds;
} allocator;

static atomic_bool allocators_may_stop;
static bool under_valgrind;

/* The blocks are too large for malloc's per-thread cache, so most of the time goes by with the
 * arena's lock held. */
static void *allocate(void *argument) {
    allocator *self = argument;
    while (!atomic_load(&allocators_may_stop)) {
        void *volatile block = calloc(1, 4096);
        free(block);
        /* valgrind would starve the other threads. Elsewhere, most signals would land in this. */
        if (++self->rounds % 64 == 0 && under_valgrind)
            sched_yield();
    }
    return NULL;
}

static void relay_one_dump(int descriptor) {
    for (size_t lines = 0; lines < CT_COUNT(samples);) {
        char bytes[512];
        ssize_t size = read(descriptor, bytes, sizeof bytes);
        if (size <= 0 || write(STDOUT_FILENO, bytes, (size_t)size) != size)
            ct_child_escape("the dump's pipe broke");
        for (ssize_t i = 0; i < size; i++)
            lines += bytes[i] == '\n';
    }
}

void ct_usr2_while_allocating(const ct_subject *subject) {
    static allocator allocators[2];
    int ends[2];
    require(pipe(ends) == 0 ? 0 : errno);
    install(subject, ends[1]);
    under_valgrind = ct_linked_runtimes()->under_valgrind;
    for (size_t i = 0; i < CT_COUNT(allocators); i++)
        require(pthread_create(&allocators[i].thread, NULL, allocate, &allocators[i]));
    ct_child_ready();
    for (size_t i = 0; i < CT_DUMPS_WHILE_ALLOCATING; i++) {
        /* Only once it is back in its loop, or each signal would land where the last one did. */
        allocator *target = &allocators[i % CT_COUNT(allocators)];
        for (unsigned long before = target->rounds; target->rounds == before;)
            give_way();
        pthread_kill(target->thread, SIGUSR2);
        relay_one_dump(ends[0]);
    }
    atomic_store(&allocators_may_stop, true);
    for (size_t i = 0; i < CT_COUNT(allocators); i++)
        pthread_join(allocators[i].thread, NULL);
}

/* The main thread, whose id is the process's. */
static bool reader_is_asleep(void) {
    return ct_task_read(getpid()).state == 'S';
}

static bool reader_is_in_read(int descriptor) {
    char expected[32];
    int length = snprintf(expected, sizeof expected, "%d 0x%x ", SYS_read, (unsigned)descriptor);
    ct_text call = {0};
    require(ct_text_add_file(&call, "/proc/self/syscall"));
    bool matches = strncmp(ct_text_string(&call), expected, (size_t)length) == 0;
    ct_text_free(&call);
    return matches && reader_is_asleep();
}

/* The byte must not come before the read has been broken off, or it would succeed under any
 * handler. A thread cannot fall asleep with a signal pending, so sleep proves that. */
static void *interrupt_reader(void *pipe_ends) {
    const int *ends = pipe_ends;
    ct_msan_enter_harness();
    while (!reader_is_in_read(ends[0]))
        give_way();
    tgkill(getpid(), getpid(), SIGUSR2);
    while (!reader_is_asleep())
        give_way();
    require(write(ends[1], "x", 1) == 1 ? 0 : errno);
    return NULL;
}

void ct_usr2_during_read(const ct_subject *subject) {
    static int ends[2];
    require(pipe(ends) == 0 ? 0 : errno);
    install(subject, STDOUT_FILENO);
    if (access("/proc/self/syscall", R_OK) != 0)
        ct_child_escape("/proc/self/syscall cannot be read");
    pthread_t interrupter;
    require(pthread_create(&interrupter, NULL, interrupt_reader, ends));
    ct_child_ready();
    char byte = 0;
    if (read(ends[0], &byte, 1) != 1)
        ct_child_escape(errno == EINTR ? "the interrupted read failed with EINTR. Install the "
                                         "handler with SA_RESTART"
                                       : "the interrupted read did not get its byte");
    pthread_join(interrupter, NULL);
}

enum { SENT_VALUE = 0x5eed };

static atomic_int previous_calls;
static atomic_bool info_was_lost;

static void previous_plain(int signo) {
    previous_calls += signo == SIGUSR2;
}

static void previous_with_info(int signo, siginfo_t *info, void *context) {
    previous_plain(signo);
    if (!info || !context || info->si_code != SI_QUEUE || info->si_value.sival_int != SENT_VALUE)
        info_was_lost = true;
}

/* It goes to this thread, since the subject may have started others. The unblocking is what makes
 * valgrind deliver it before this returns. */
static void take_queued_signal(void) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
    require(pthread_sigqueue(pthread_self(), SIGUSR2, (union sigval){.sival_int = SENT_VALUE}));
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}

static void signal_over(const ct_subject *subject, const struct sigaction *previous) {
    sigaction(SIGUSR2, previous, NULL);
    install(subject, STDOUT_FILENO);
    ct_child_ready();
    take_queued_signal();
    if (previous_calls == 0)
        ct_child_escape("the previous handler was not called. Save the old action, and call it");
    if (previous_calls > 1)
        ct_child_escape("the previous handler was called more than once");
    if (info_was_lost)
        ct_child_escape("the previous handler did not get the original siginfo and context. Call "
                        "it with the arguments that you were given");
}

void ct_usr2_over_siginfo(const ct_subject *subject) {
    signal_over(subject,
                &(struct sigaction){.sa_sigaction = previous_with_info, .sa_flags = SA_SIGINFO});
}

void ct_usr2_over_plain(const ct_subject *subject) {
    signal_over(subject, &(struct sigaction){.sa_handler = previous_plain});
}
