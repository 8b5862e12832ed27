/* What a crash report needs in a hostile process. All of it is async-signal-safe. */
#include <crashtest/handlers.h>

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "handlers/write.h"

enum { MILLISECONDS_A_SECOND = 1000, NANOSECONDS_A_MILLISECOND = 1000 * 1000 };

static _Atomic pid_t reporter;
/* The descriptor, plus one, for which the report has waited in vain. */
static atomic_int stalled;

/* A thread that was reporting at a fork does not exist in the child. */
static bool is_gone(pid_t thread) {
    return syscall(SYS_tgkill, getpid(), thread, 0) != 0 && errno == ESRCH;
}

int ct_report_begin(void) {
    int saved_errno = errno;
    pid_t self = (pid_t)syscall(SYS_gettid);
    pid_t other = 0;
    while (!atomic_compare_exchange_strong(&reporter, &other, self) && other != self) {
        if (!is_gone(other)) {
            syscall(SYS_futex, &reporter, FUTEX_WAIT_PRIVATE, other, NULL);
            other = 0;
        }
    }
    errno = saved_errno;
    return other == self ? EDEADLK : 0;
}

void ct_report_end(void) {
    int saved_errno = errno;
    atomic_store(&stalled, 0);
    atomic_store(&reporter, 0);
    syscall(SYS_futex, &reporter, FUTEX_WAKE_PRIVATE, INT_MAX);
    errno = saved_errno;
}

/* The bare call is no cancellation point, and keeps the time that is left. */
static bool has_room(int descriptor, unsigned patience_ms) {
    struct pollfd wanted = {.fd = descriptor, .events = POLLOUT};
    struct timespec left = {patience_ms / MILLISECONDS_A_SECOND,
                            (long)(patience_ms % MILLISECONDS_A_SECOND) *
                                NANOSECONDS_A_MILLISECOND};
    long ready;
    do
        ready = syscall(SYS_ppoll, &wanted, 1L, &left, NULL, 0L);
    while (ready < 0 && errno == EINTR);
    return ready != 0;
}

/* A pipe that has any room takes PIPE_BUF bytes without blocking. */
static int write_in_pieces(int descriptor, const char *bytes, size_t size, unsigned patience_ms) {
    for (size_t done = 0; done < size; done += PIPE_BUF) {
        if (!has_room(descriptor, atomic_load(&stalled) == descriptor + 1 ? 0 : patience_ms)) {
            atomic_store(&stalled, descriptor + 1);
            return ETIMEDOUT;
        }
        int error = ct_write_whole(descriptor, bytes + done,
                                   size - done < PIPE_BUF ? size - done : PIPE_BUF);
        if (error)
            return error;
    }
    return 0;
}

int ct_report_write(int descriptor, const void *bytes, size_t size, unsigned patience_ms) {
    int saved_errno = errno;
    int error = descriptor < 0 || descriptor == INT_MAX
                    ? EBADF
                    : write_in_pieces(descriptor, bytes, size, patience_ms);
    errno = saved_errno;
    return error;
}
