/* Subjects that handle signals which are no faults. */
#include "subjects/parts.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t ticks;
static void *volatile kept;
static int wake_up[2];

static void handle(int signo, sighandler_t handler, int flags) {
    sigaction(signo, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

#define HANDLES(name, signo, flags, statement)                                                     \
    static void in_##name(int number) {                                                            \
        (void)number;                                                                              \
        statement;                                                                                 \
    }                                                                                              \
    EXPORT void name(void) {                                                                       \
        (void)!pipe2(wake_up, O_NONBLOCK);                                                         \
        handle(signo, in_##name, flags);                                                           \
    }

static void wake_keeping_errno(void) {
    int saved = errno;
    (void)!write(wake_up[1], "", 1);
    errno = saved;
}

static void await_release(void) {
    sigset_t none;
    sigemptyset(&none);
    sigsuspend(&none);
}

HANDLES(profiles, SIGPROF, SA_RESTART, wake_keeping_errno())
HANDLES(profiles_on_the_last_signal, SIGRTMAX, SA_RESTART, ticks++)
HANDLES(interrupts, SIGPROF, 0, )
HANDLES(counts_children, SIGCHLD, 0, ticks++)
HANDLES(rearms_without_restart, SIGUSR1, SA_RESTART, handle(number, in_rearms_without_restart, 0))
HANDLES(logs, SIGUSR1, SA_RESTART, (void)!write(STDERR_FILENO, "\n", 1))
HANDLES(wakes_a_loop, SIGCHLD, SA_RESTART, (void)!write(wake_up[1], "", 1))
HANDLES(allocates, SIGRTMIN + 3, SA_RESTART, kept = malloc(24))
HANDLES(reads_the_environment, SIGPROF, SA_RESTART, kept = getenv("PROFILE"))
HANDLES(crashes_on_a_tick, SIGPROF, SA_RESTART, ticks = *(int *)kept)
HANDLES(reaps_any_child, SIGCHLD, SA_RESTART, waitpid(-1, NULL, WNOHANG))
HANDLES(reaps_by_waitid, SIGCHLD, SA_RESTART, waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG))
HANDLES(wants_no_zombies, SIGCHLD, SA_RESTART | SA_NOCLDWAIT, ticks++)
HANDLES(reaps_by_id, SIGCHLD, SA_RESTART, waitpid(getpid(), NULL, WNOHANG))

/* None of these is a defect. */
HANDLES(is_asked_to_end, SIGTERM, 0, ticks++)
HANDLES(ends_on_request, SIGUSR1, 0, exit(0))
HANDLES(wakes_itself, SIGRTMAX - 2, 0, )
HANDLES(times_a_call_out, SIGALRM, 0, ticks++)
HANDLES(stops_the_world, SIGPWR, 0, (close(-1), await_release()))
HANDLES(expects_a_request, SIGPWR, 0, ticks = *(int *)kept)

EXPORT void ticks_by_alarm(void) {
    times_a_call_out();
    setitimer(ITIMER_REAL, &(struct itimerval){{1000, 0}, {1000, 0}}, NULL);
}

static void start_posix_timer(int signo) {
    timer_t timer;
    struct sigevent event = {.sigev_signo = signo, .sigev_value.sival_ptr = wake_up};
    event.sigev_notify = SIGEV_SIGNAL;
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{1000, 0}, {1000, 0}}, NULL);
}

EXPORT void ticks_by_posix_timer(void) {
    times_a_call_out();
    start_posix_timer(SIGALRM);
}

static void sample_own_ticks(int signo, siginfo_t *info, void *context) {
    (void)context;
    if (signo == SIGPROF ? info->si_code == SI_KERNEL
                         : info->si_code == SI_TIMER && info->si_ptr == wake_up)
        kept = malloc(24);
}

static const struct sigaction sampling = {.sa_sigaction = sample_own_ticks,
                                          .sa_flags = SA_SIGINFO | SA_RESTART};

EXPORT void allocates_for_its_posix_timer(void) {
    sigaction(SIGRTMIN, &sampling, NULL);
    start_posix_timer(SIGRTMIN);
}

EXPORT void allocates_for_its_interval_timer(void) {
    sigaction(SIGPROF, &sampling, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{1000, 0}, {1000, 0}}, NULL);
}

EXPORT void ignores_children(void) {
    handle(SIGCHLD, SIG_IGN, 0);
}

EXPORT void interprets(void) {
    is_asked_to_end();
    handle(SIGCHLD, in_is_asked_to_end, 0);
}
