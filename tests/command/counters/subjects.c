/* SIGUSR2 handlers for --handler: a right one, and some that are wrong in one way each. */
#include <signal.h>
#include <stddef.h>

static struct sigaction previous;

static void chain(int signo, siginfo_t *info, void *context) {
    if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN)
        return;
    if (previous.sa_flags & SA_SIGINFO)
        previous.sa_sigaction(signo, info, context);
    else
        previous.sa_handler(signo);
}

static void chain_twice(int signo, siginfo_t *info, void *context) {
    chain(signo, info, context);
    chain(signo, info, context);
}

static void swallow(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
}

static void raise_again(int signo, siginfo_t *info, void *context) {
    (void)info, (void)context;
    sigaction(signo, &previous, NULL);
    (void)raise(signo);
}

#define SUBJECT(name, handler, flags)                                                              \
    __attribute__((visibility("default"))) void name(void) {                                       \
        const struct sigaction action = {.sa_sigaction = (handler),                                \
                                         .sa_flags = SA_SIGINFO | (flags)};                        \
        sigaction(SIGUSR2, &action, &previous);                                                    \
    }

SUBJECT(install, chain, SA_RESTART)
SUBJECT(interrupts, chain, 0)
SUBJECT(chains_twice, chain_twice, SA_RESTART)
SUBJECT(swallows, swallow, SA_RESTART)
SUBJECT(raises_again, raise_again, SA_RESTART)
