/* Subjects that call something which is not async-signal-safe, and are otherwise right. */
#include "subjects/parts.h"

#include <dlfcn.h>
#include <err.h>
#include <execinfo.h>
#include <libintl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char line[64];
static void *volatile kept;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void initialise(void) {}

/* Defines a subject whose `replaced` part makes the call first. */
#define CALLS(name, replaced, call)                                                                \
    static void in_##name(const delivery *signal) {                                                \
        (void)(call);                                                                              \
        right_##replaced(signal);                                                                  \
    }                                                                                              \
    SUBJECT(name, .replaced = in_##name)

CALLS(formats, die, snprintf(line, sizeof line, "signal %d", signal->signo))
CALLS(prints, die, fprintf(stderr, "signal %d\n", signal->signo))
CALLS(warns, die, warnx("signal %d", signal->signo))
CALLS(allocates, die, kept = malloc(24))
CALLS(allocates_much, die, kept = calloc(1, 5000))
CALLS(locks, die, pthread_mutex_lock(&mutex) || pthread_mutex_unlock(&mutex))
CALLS(asks_the_loader, die, dladdr(line, &(Dl_info){0}))
CALLS(tells_the_time, die, localtime(&(time_t){0}))
CALLS(takes_a_first_backtrace, die, backtrace((void *[1]){0}, 1))
CALLS(initialises_once, die, pthread_once(&once, initialise))
CALLS(forks, die, fork() || (_exit(0), 0))
CALLS(changes_its_user, die, setreuid(getuid(), geteuid()) == 0)
CALLS(counts_processors, die, sysconf(_SC_NPROCESSORS_ONLN))
CALLS(only_harmless_functions, die,
      (sysconf(_SC_PAGESIZE), usleep(1), gettid(), isatty(0), wait(NULL), strtol(line, NULL, 0),
       pthread_getspecific(0), sigaltstack(NULL, &(stack_t){0}), pread(-1, line, 1, 0)))
CALLS(exits, die, exit(1))
CALLS(prints_on_divides, step, puts("divide"))
CALLS(prints_when_chaining, chain, puts("chaining"))
CALLS(prints_when_sent, die, signal->info->si_code <= 0 && puts("sent"))
CALLS(prints_on_overflow, die,
      signal->info->si_code == SEGV_MAPERR && signal->info->si_addr && puts("overflow"))

/* Each of these is safe, though some C libraries lock within. They run more often than crashtest
 * records calls of one function. */
static int call_safe_functions(void) {
    for (int round = 0; round < 40; round++) {
        sigaction(SIGABRT, NULL, &(struct sigaction){0});
        backtrace_symbols_fd((void *[]){line}, 1, -1);
    }
    (void)signal(SIGABRT, SIG_DFL);
    pid_t child = _Fork();
    if (child == 0)
        _exit(0);
    return waitpid(child, NULL, 0);
}
CALLS(only_safe_functions, die, (call_safe_functions(), abort()))
CALLS(locks_after_safe_functions, die, (call_safe_functions(), pthread_mutex_lock(&mutex)))
CALLS(locks_through_libc, die, (call_safe_functions(), textdomain("messages")))

static void flush(const delivery *signal) {
    (void)signal;
    (void)fflush(stdout);
}
SUBJECT(flushes_with_all_blocked, .call = flush, .blocks_all = true)

static void end_by_flushing(int signo) {
    set_action(signo, SIG_DFL);
    (void)raise(signo);
    (void)fflush(stdout);
}

/* When optimised, the handler jumps to fflush, and is no longer on the stack. */
EXPORT void ends_in_a_tail_call(void) {
    (void)signal(SIGSEGV, end_by_flushing);
}

static void end_by_locking(int signo) {
    (void)signo;
    pthread_mutex_lock(&mutex);
}

/* The lock then has only the C library's frames behind it, abort among them. */
EXPORT void locks_in_a_tail_call(void) {
    (void)signal(SIGABRT, end_by_locking);
}

/* Its calls are all safe, though a hostile process gets the better of it. */
static void print_backtrace(const delivery *signal) {
    void *frames[4];
    backtrace_symbols_fd(frames, backtrace(frames, 4), STDERR_FILENO);
    right_die(signal);
}

/* The first backtrace loads a library. */
EXPORT void prints_a_backtrace(void) {
    void *frame;
    backtrace(&frame, 1);
    install_parts((parts){.die = print_backtrace});
}
