/* The bare system calls, because libc's would act on a pending pthread_cancel inside the handler.
 */
#include "handlers/write.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { KERNEL_SIGSET_SIZE = 8 };

static bool await_room(int descriptor) {
    struct pollfd wanted = {.fd = descriptor, .events = POLLOUT};
    return syscall(SYS_ppoll, &wanted, 1L, NULL, NULL, 0L) >= 0 || errno == EINTR;
}

/* Returns 0 or an errno value. */
static int write_all(int descriptor, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        long written = syscall(SYS_write, (long)descriptor, bytes + done, size - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0)
            return EIO;
        else if (errno != EINTR && !(errno == EAGAIN && await_room(descriptor)))
            return errno;
    }
    return 0;
}

/* One that was pending before the write is the program's own, and stays. */
static void discard_signal(int signo, const sigset_t *pending_before) {
    if (sigismember(pending_before, signo))
        return;
    const struct timespec at_once = {0};
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signo);
    syscall(SYS_rt_sigtimedwait, &only, NULL, &at_once, (long)KERNEL_SIGSET_SIZE);
}

int ct_write_whole(int descriptor, const char *bytes, size_t size) {
    sigset_t signals;
    sigset_t mask;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, &mask);
    sigpending(&signals);
    int error = write_all(descriptor, bytes, size);
    if (error == EPIPE || error == EFBIG)
        discard_signal(error == EPIPE ? SIGPIPE : SIGXFSZ, &signals);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return error;
}
