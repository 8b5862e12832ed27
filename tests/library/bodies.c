#include "library/bodies.h"

#include <setjmp.h>
#include <stdlib.h>
#include <unistd.h>

void install(int signo, handler function, int flags) {
    const struct sigaction action = {.sa_sigaction = function, .sa_flags = SA_SIGINFO | flags};
    sigaction(signo, &action, NULL);
}

void install_for_fpe(void *function) {
    install(DIVIDE_SIGNAL, (handler)function, 0);
}

void install_for_segv(void *function) {
    install(SIGSEGV, (handler)function, 0);
}

static sigjmp_buf recovery;

void jump_back(int signo, siginfo_t *info, void *context) {
    siglongjmp(recovery, 1);
}

void recover_from_null(void *unused) {
    if (sigsetjmp(recovery, 1) == 0)
        write_null(NULL);
}

void do_nothing(void *unused) {}

const int write_null_line = __LINE__ + 3;
FRAME void write_null(void *unused) {
    volatile int *volatile target = NULL;
    *target = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
}

FRAME void write_bad_address(void *unused) {
    volatile int *volatile target = BAD_ADDRESS;
    *target = 1;
}

void raise_segv(void *unused) {
    raise(SIGSEGV);
}

void call_abort(void *unused) {
    abort();
}

void exit_with_0(void *unused) {
    exit(0);
}

void exit_with_3(void *unused) {
    exit(3);
}

FRAME void wait_for_ever(void *unused) {
    for (;;)
        pause();
}

void install_skip_divide(void *unused) {
    install(DIVIDE_SIGNAL, skip_divide, 0);
}
