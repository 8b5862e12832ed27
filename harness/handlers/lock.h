/* The lock under which the library changes signal actions. It is async-signal-safe: its holder has
 * every signal blocked, so no handler can wait for the thread that it interrupted. */
#ifndef CT_HANDLERS_LOCK_H
#define CT_HANDLERS_LOCK_H

#include <signal.h>

/* What ct_actions_unlock gives back to the thread. */
typedef struct {
    sigset_t mask;
    int saved_errno;
    pid_t process;
} ct_actions_guard;

void ct_actions_lock(ct_actions_guard *guard);
void ct_actions_unlock(const ct_actions_guard *guard);

#endif
