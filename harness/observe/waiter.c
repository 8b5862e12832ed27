#include "observe/waiter.h"

#include "base/clock.h"
#include "observe/child/kernel.h"

#include <errno.h>
#include <sched.h>
#include <sys/signalfd.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#define FIRST_NAP (20 * CT_MICROSECOND)
#define LONGEST_NAP CT_MILLISECOND
#define SPIN (200 * CT_MICROSECOND)
#define SIGN_OF_LOAD (2 * CT_MILLISECOND)
#define NO_SPINS_UNDER_LOAD (250 * CT_MILLISECOND)

static bool host_has_no_use_for_sigchld(const sigset_t *host_mask) {
    struct sigaction action;
    return __libc_single_threaded && !sigismember(host_mask, SIGCHLD) &&
           sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_DFL &&
           !(action.sa_flags & SA_NOCLDSTOP);
}

static sigset_t only_sigchld(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    return set;
}

void ct_waiter_open(ct_waiter *waiter) {
    *waiter = (ct_waiter){.signal_fd = -1, .nap = FIRST_NAP};
    /* This also keeps a handler of the host's from reaping our child on this thread. */
    const sigset_t sigchld = only_sigchld();
    pthread_sigmask(SIG_BLOCK, &sigchld, &waiter->host_mask);
}

/* Put off until the first sleep, which a short run never comes to. */
static void choose_how_to_sleep(ct_waiter *waiter) {
    const sigset_t sigchld = only_sigchld();
    if (host_has_no_use_for_sigchld(&waiter->host_mask))
        waiter->signal_fd = signalfd(-1, &sigchld, SFD_CLOEXEC | SFD_NONBLOCK);
    waiter->has_chosen = true;
}

void ct_waiter_only_nap(ct_waiter *waiter) {
    if (waiter->signal_fd >= 0)
        CT_KERNEL(close, waiter->signal_fd);
    waiter->signal_fd = -1;
    waiter->has_chosen = true;
}

void ct_waiter_close(ct_waiter *waiter) {
    ct_waiter_only_nap(waiter);
    CT_KERNEL(rt_sigprocmask, SIG_SETMASK, &waiter->host_mask, NULL, sizeof(uint64_t));
}

void ct_waiter_expect_more(ct_waiter *waiter) {
    waiter->nap = FIRST_NAP;
    waiter->spin_until = ct_now() + SPIN;
}

/* On a busy machine a yield gives away a whole time slice, where a sleeper would be woken at once.
 * In a host with threads, it would keep the others from the library's lock. */
bool ct_waiter_spin(ct_waiter *waiter) {
    static int64_t loaded_until;
    int64_t start = ct_now();
    if (!__libc_single_threaded || start >= waiter->spin_until || start < loaded_until)
        return false;
    sched_yield();
    if (ct_now() - start > SIGN_OF_LOAD)
        loaded_until = ct_now() + NO_SPINS_UNDER_LOAD;
    return true;
}

int ct_waiter_sleep(ct_waiter *waiter, struct pollfd *watched, size_t count, int64_t until) {
    int64_t spell = until - ct_now();
    if (!waiter->has_chosen && spell > 0)
        choose_how_to_sleep(waiter);
    if (waiter->signal_fd < 0 && spell > waiter->nap) {
        spell = waiter->nap;
        waiter->nap = spell * 5 / 4 < LONGEST_NAP ? spell * 5 / 4 : LONGEST_NAP;
    }
    struct timespec limit = ct_timespec(spell > 0 ? spell : 0);
    watched[count] = (struct pollfd){.fd = waiter->signal_fd, .events = POLLIN};
    if (ppoll(watched, count + 1, &limit, NULL) < 0)
        return errno == EINTR ? 0 : errno;
    struct signalfd_siginfo taken;
    if (watched[count].revents && read(waiter->signal_fd, &taken, sizeof taken) < 0)
        return errno == EAGAIN ? 0 : errno;
    return 0;
}
