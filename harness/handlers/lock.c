#include "handlers/lock.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A process id rather than a flag, so that a child forked while the lock was held finds it free. */
static _Atomic pid_t holder;

void ct_actions_lock(ct_actions_guard *guard) {
    guard->saved_errno = errno;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &guard->mask);
    guard->process = getpid();
    while (atomic_exchange(&holder, guard->process) == guard->process)
        syscall(SYS_futex, &holder, FUTEX_WAIT_PRIVATE, guard->process, NULL);
}

void ct_actions_unlock(const ct_actions_guard *guard) {
    atomic_store(&holder, 0);
    syscall(SYS_futex, &holder, FUTEX_WAKE_PRIVATE, INT_MAX);
    pthread_sigmask(SIG_SETMASK, &guard->mask, NULL);
    errno = guard->saved_errno;
}
