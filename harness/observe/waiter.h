/* Sleeping until a child changes state, writes output or runs out of time.
 *
 * Only SIGCHLD announces a tracee's stop, and it belongs to the host. Where the host provably has
 * no use for it, it is read from a signalfd. Elsewhere it stays pending for the host, and the
 * waiter naps for ever longer spells, up to a millisecond. */
#ifndef CT_OBSERVE_WAITER_H
#define CT_OBSERVE_WAITER_H

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum { CT_WAITER_SLOTS = 1 };

typedef struct {
    sigset_t host_mask;
    bool has_chosen; /* between a signalfd and naps */
    int signal_fd;   /* or -1 */
    int64_t nap;
    int64_t spin_until;
} ct_waiter;

/* Call before forking. A child that keeps the host's state closes the waiter too. */
void ct_waiter_open(ct_waiter *waiter);
void ct_waiter_close(ct_waiter *waiter);

/* For when what is awaited sends no SIGCHLD. */
void ct_waiter_only_nap(ct_waiter *waiter);

/* Something has just happened, so the next thing is likely to follow soon. */
void ct_waiter_expect_more(ct_waiter *waiter);

/* Just after that, waking from a sleep would take longer than the wait. Returns true, having let
 * others run, if the caller should look again in place of sleeping. */
bool ct_waiter_spin(ct_waiter *waiter);

/* Polls `watched`, which has room for CT_WAITER_SLOTS more. It may return early for no reason.
 * Returns 0 or an errno value. */
int ct_waiter_sleep(ct_waiter *waiter, struct pollfd *watched, size_t count, int64_t until);

#endif
