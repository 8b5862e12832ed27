#include "checks/sigusr2/bodies.h"

#include "base/msan.h"
#include "checks/child_skip.h"
#include "inspect/sanitizers/runtimes.h"
#include "inspect/task.h"
#include "observe/child/child.h"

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
        ct_child_skip("the check cannot go on", error);
}

static void install_counters(int descriptor) {
    for (size_t i = 0; i < CT_COUNT(samples); i++) {
        ct_counter *counter = NULL;
        require(ct_counter_register(samples[i].name, &counter));
        ct_counter_set(counter, samples[i].value);
    }
    require(ct_counters_install(descriptor));
}

static int dump_pipe[2];

void ct_usr2_install_on_stdout(void) {
    install_counters(STDOUT_FILENO);
}

void ct_usr2_install_on_pipe(void) {
    ct_msan_enter_harness();
    require(pipe(dump_pipe) == 0 ? 0 : errno);
    install_counters(dump_pipe[1]);
}

void ct_usr2_note_blocking(const ct_trial *trial) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    ct_child_facts()->has_handler &= !sigismember(&blocked, trial->signo);
}

/* Between two looks at another thread's progress. */
static void give_way(void) {
    usleep(100);
}

void ct_usr2_once(const ct_trial *trial) {
    kill(getpid(), trial->signo);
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

static allocator allocators[2];

void ct_usr2_start_allocators(const ct_trial *trial) {
    (void)trial;
    under_valgrind = ct_linked_runtimes()->under_valgrind;
    for (size_t i = 0; i < CT_COUNT(allocators); i++)
        require(pthread_create(&allocators[i].thread, NULL, allocate, &allocators[i]));
}

void ct_usr2_while_allocating(const ct_trial *trial) {
    ct_msan_enter_harness();
    for (size_t i = 0; i < CT_DUMPS_WHILE_ALLOCATING; i++) {
        /* Only once it is back in its loop, or each signal would land where the last one did. */
        allocator *target = &allocators[i % CT_COUNT(allocators)];
        for (unsigned long before = target->rounds; target->rounds == before;)
            give_way();
        pthread_kill(target->thread, trial->signo);
        relay_one_dump(dump_pipe[0]);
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
    const ct_syscall call = ct_task_syscall(getpid());
    return call.number == SYS_read && call.arguments[0] == (uint64_t)descriptor &&
           reader_is_asleep();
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

static int read_pipe[2];
static pthread_t interrupter;

void ct_usr2_start_interrupter(const ct_trial *trial) {
    ct_usr2_note_blocking(trial);
    require(pipe(read_pipe) == 0 ? 0 : errno);
    if (access("/proc/self/syscall", R_OK) != 0)
        ct_child_escape("/proc/self/syscall cannot be read");
    require(pthread_create(&interrupter, NULL, interrupt_reader, read_pipe));
}

void ct_usr2_during_read(const ct_trial *trial) {
    (void)trial;
    ct_msan_enter_harness();
    char byte = 0;
    if (read(read_pipe[0], &byte, 1) != 1)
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

const struct sigaction ct_usr2_previous_with_info = {.sa_sigaction = previous_with_info,
                                                     .sa_flags = SA_SIGINFO};
const struct sigaction ct_usr2_previous_plain = {.sa_handler = previous_plain};

void ct_usr2_over_previous(const ct_trial *trial) {
    (void)trial;
    ct_msan_enter_harness();
    take_queued_signal();
    if (previous_calls == 0)
        ct_child_escape("the previous handler was not called. Save the old action, and call it");
    if (previous_calls > 1)
        ct_child_escape("the previous handler was called more than once");
    if (info_was_lost)
        ct_child_escape("the previous handler did not get the original siginfo and context. Call "
                        "it with the arguments that you were given");
}
