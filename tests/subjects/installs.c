/* Subjects that are wrong, or right, only in the midst of their install. Each handles SIGSEGV. */
#include "subjects/parts.h"

#include <unistd.h>

static struct sigaction previous;
static const char *volatile banner;

static void on_signal(int signo, siginfo_t *info, void *context) {
    if (write(STDERR_FILENO, &(char){banner[0]}, 1) != 1)
        _exit(1);
    right_forward(&(delivery){signo, info, context, previous});
}

static const struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};

/* libc stores the old action after the kernel has the new one. */
EXPORT void saves_previous_late(void) {
    banner = "!";
    sigaction(SIGSEGV, &ours, &previous);
    __asm__ volatile(""); /* a tail call would take this function off the stack */
}

EXPORT void prepares_late(void) {
    sigaction(SIGSEGV, NULL, &previous);
    sigaction(SIGSEGV, &ours, NULL);
    banner = "!";
}

EXPORT void ignores_meanwhile(void) {
    banner = "!";
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = SIG_IGN}, &previous);
    sigaction(SIGSEGV, &ours, NULL);
}

EXPORT void blocks_meanwhile(void) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    sigaction(SIGSEGV, &ours, &previous);
    banner = "!";
    sigprocmask(SIG_SETMASK, &before, NULL);
}
