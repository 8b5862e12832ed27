/* System calls for a child's first steps. A fork keeps no page of code mapped, so each part of the
 * C library that a new child enters costs it a page fault, which is many times the call itself. */
#ifndef CT_OBSERVE_CHILD_KERNEL_H
#define CT_OBSERVE_CHILD_KERNEL_H

#include <sched.h>
#include <sys/syscall.h>

/* Returns minus the errno value on failure. Async-signal-safe. */
long ct_kernel_call(long number, long first, long second, long third, long fourth);

#define CT_KERNEL(name, ...) CT_KERNEL_OF_FOUR(SYS_##name, __VA_ARGS__, 0, 0, 0, 0)
#define CT_KERNEL_OF_FOUR(number, a, b, c, d, ...)                                                 \
    ct_kernel_call(number, (long)(a), (long)(b), (long)(c), (long)(d))

/* A fork that runs no atfork handler, sends no signal at its end, and distracts no debugger. */
static inline pid_t ct_fork_helper(void) {
    return (pid_t)CT_KERNEL(clone, CLONE_UNTRACED);
}

#endif
