/* All of this runs in a signal handler, and is async-signal-safe. */
#include "handlers/forward.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "handlers/lock.h"
#include "handlers/processor.h"
#include "handlers/saved_action.h"

/* The kernel's TRAP_PERF, which glibc does not name. */
enum { TRAP_FROM_PERF_EVENT = 6 };

/* Whether the thread's own instruction raised the signal, which SIG_IGN cannot then drop. */
static bool is_forced(const ct_delivery *delivery) {
    if (!delivery->info || delivery->info->si_code <= 0)
        return false;
    switch (delivery->signo) {
    case SIGSEGV:
    case SIGFPE:
    case SIGILL:
    case SIGSYS:
        return true;
    case SIGBUS:
        return delivery->info->si_code != BUS_MCEERR_AO;
    case SIGTRAP:
        return delivery->info->si_code != TRAP_FROM_PERF_EVENT;
    default:
        return false;
    }
}

/* SIGCONT has woken the process before it is delivered. */
static bool default_does_nothing(int signo) {
    return signo == SIGCHLD || signo == SIGCONT || signo == SIGURG || signo == SIGWINCH;
}

static void unblock(int signo) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signo);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}

/* raise loses the siginfo, so it is only for when a sandbox or a full queue refuses the other. */
static void queue_again(const ct_delivery *delivery, pid_t process) {
    if (!delivery->info || syscall(SYS_rt_tgsigqueueinfo, process, syscall(SYS_gettid),
                                   delivery->signo, delivery->info) != 0)
        (void)raise(delivery->signo);
}

/* Has the kernel kill or stop the process here and now. Returning to fault again would not do:
 * a breakpoint, a seccomp trap and a sent signal do not recur. */
static void take_default_action(const ct_delivery *delivery) {
    const struct sigaction by_default = {.sa_handler = SIG_DFL};
    struct sigaction displaced = by_default;
    ct_actions_guard guard;
    ct_actions_lock(&guard);
    sigaction(delivery->signo, &by_default, &displaced);
    queue_again(delivery, guard.process);
    unblock(delivery->signo);
    /* Either the process was stopped and continued, or it is the init of a PID namespace. Init
     * cannot kill itself with a signal, but does die if it faults again under SIG_DFL. */
    if (!is_forced(delivery))
        sigaction(delivery->signo, &displaced, NULL);
    ct_actions_unlock(&guard);
}

/* Builds on the current mask, since after sigsuspend or ppoll the context holds the mask to return
 * to and not the one that was interrupted. Our action blocks nothing that `action` would not, but
 * for the signal itself. */
static void enter_mask(int signo, const struct sigaction *action, sigset_t *before) {
    sigset_t blocked = action->sa_mask;
    if (!(action->sa_flags & SA_NODEFER))
        sigaddset(&blocked, signo);
    pthread_sigmask(SIG_BLOCK, &blocked, before);
    if (!sigismember(&blocked, signo))
        unblock(signo);
}

static void call_handler(const ct_delivery *delivery, const struct sigaction *action) {
    sigset_t before;
    enter_mask(delivery->signo, action, &before);
    errno = delivery->saved_errno;
    ct_swap_alignment_check(delivery->alignment_check);
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(delivery->signo, delivery->info, delivery->context);
    else
        action->sa_handler(delivery->signo);
    ct_swap_alignment_check(false);
    /* Our caller may be a later handler rather than the kernel. */
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void ct_forward(const ct_delivery *delivery, const struct sigaction *action) {
    if (ct_action_is_handler(action))
        call_handler(delivery, action);
    else if (is_forced(delivery) ||
             (action->sa_handler == SIG_DFL && !default_does_nothing(delivery->signo)))
        take_default_action(delivery);
}
