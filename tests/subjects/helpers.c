/* Subjects whose handlers have other threads beside them, or faults of their own to mend. */
#include "subjects/parts.h"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

static void *volatile kept;
static sem_t asked, answered;
static int requests[2];
static atomic_bool is_answered;

static void allocate(void) {
    kept = malloc(5000);
    free(kept);
}

/* Defines a subject with one more thread, whose `replaced` part does `before` first. */
#define BESIDE(name, thread, replaced, before)                                                     \
    static void *thread_of_##name(void *unused) {                                                  \
        for (;;)                                                                                   \
            (void)(thread);                                                                        \
        return unused;                                                                             \
    }                                                                                              \
    static void in_##name(const delivery *signal) {                                                \
        before;                                                                                    \
        right_##replaced(signal);                                                                  \
    }                                                                                              \
    EXPORT void name(void) {                                                                       \
        if (sem_init(&asked, 0, 0) || sem_init(&answered, 0, 0) || pipe(requests) ||               \
            pthread_create(&(pthread_t){0}, NULL, thread_of_##name, NULL))                         \
            abort();                                                                               \
        install_parts((parts){.replaced = in_##name});                                             \
    }

static void ask_by_pipe(void) {
    if (write(requests[1], "", 1) != 1)
        _exit(1);
}

static void await_pipe(void) {
    if (poll(&(struct pollfd){requests[0], POLLIN, 0}, 1, -1) != 1 ||
        read(requests[0], &(char){0}, 1) != 1)
        _exit(1);
}

static void await_pipe_by_epoll(void) {
    int set = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    if (epoll_ctl(set, EPOLL_CTL_ADD, requests[0], &event) || epoll_wait(set, &event, 1, -1) != 1)
        _exit(1);
    await_pipe();
}

static void tell_nobody(void) {
    int ends[2];
    if (pipe(ends) != 0 || write(ends[1], "", 1) != 1)
        _exit(1);
}

static void await_answer(void) {
    while (!is_answered)
        usleep(1000);
}

static void spin_for_answer(void) {
    while (!is_answered) {
    }
}

static void answer_late(void) {
    await_pipe();
    usleep(300 * 1000);
    sem_post(&answered);
}

BESIDE(hands_over_by_semaphore, (sem_wait(&asked), allocate(), is_answered = true), die,
       (sem_post(&asked), await_answer()))
BESIDE(hands_over_by_pipe, (await_pipe(), allocate(), is_answered = true), die,
       (ask_by_pipe(), spin_for_answer()))
BESIDE(hands_over_by_epoll, (await_pipe_by_epoll(), allocate(), is_answered = true), die,
       (ask_by_pipe(), await_answer()))
BESIDE(hands_over_safe_work, (await_pipe(), is_answered = true), die,
       (ask_by_pipe(), await_answer()))
BESIDE(defers_its_work, (await_pipe(), allocate()), die, ask_by_pipe())
BESIDE(has_a_busy_bystander, (allocate(), poll(NULL, 0, 1)), die,
       (tell_nobody(), usleep(20 * 1000)))

/* Only the first of these hangs. */
BESIDE(waits_for_a_poller, await_pipe(), die, sem_wait(&answered))
BESIDE(waits_for_a_sleeper, answer_late(), die, (ask_by_pipe(), sem_wait(&answered)))

static void await_alarm(const delivery *signal) {
    (void)signal;
    ualarm(300 * 1000, 0);
    sem_wait(&answered);
}
SUBJECT(waits_for_an_alarm, .die = await_alarm)

enum { PAGE = 4096 };
static char *guarded;
static bool mending_allocates;

static void mend(const delivery *signal) {
    if (signal->info->si_addr != guarded) {
        right_handle(signal);
        return;
    }
    if (mending_allocates)
        allocate();
    mprotect(guarded, PAGE, PROT_READ | PROT_WRITE);
}

/* A collector's write barrier, which no fault of crashtest's would reach. */
EXPORT void mends_a_page(void) {
    guarded = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    install_parts((parts){.handle = mend});
    *(volatile char *)guarded = 1;
}

EXPORT void allocates_to_mend_a_page(void) {
    mending_allocates = true;
    mends_a_page();
}

/* Where the default action stands, it installs nothing. */
EXPORT void wraps_only_handlers(void) {
    struct sigaction previous;
    if (sigaction(SIGBUS, NULL, &previous) == 0 && previous.sa_handler != SIG_DFL)
        install_parts((parts){.chain = right_die});
}
