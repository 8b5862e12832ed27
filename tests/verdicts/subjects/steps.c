#include "verdicts/subjects/steps.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

step *step_named(const char *name) {
    step *found = (step *)dlsym(RTLD_DEFAULT, name);
    if (!found)
        abort();
    return found;
}

void install(void (*handler)(int, siginfo_t *, void *), int flags) {
    static char stack[STACK_SIZE];
    const stack_t alternate = {.ss_sp = stack, .ss_size = sizeof stack};
    const struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    if (((flags & SA_ONSTACK) && sigaltstack(&alternate, NULL) != 0) ||
        sigaction(SIGSEGV, &action, NULL) != 0)
        abort();
}

void *map_page(int protection) {
    void *page = mmap(NULL, 1, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        abort();
    return page;
}

ON_FAULT(report_and_exit) {
    (void)!write(STDERR_FILENO, "report\n", 7);
    _exit(REPORTED);
}

STEP(nothing) {}

STEP(write_null) {
    volatile int *volatile nowhere = NULL;
    *nowhere = 1;
}

STEP(write_elsewhere) {
    volatile int *volatile nowhere = (int *)0x40;
    *nowhere = 1;
}

STEP(idle) {
    (void)!write(STDOUT_FILENO, "READY\n", 6);
    for (;;)
        pause();
}
