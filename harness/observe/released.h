/* A program's processes, other than the child, that the tracer has let go of for LeakSanitizer.
 * Their ends reach only their parents, and they still have to be gone when the run is over. */
#ifndef CT_OBSERVE_RELEASED_H
#define CT_OBSERVE_RELEASED_H

#include "base/array.h"

#include <signal.h>
#include <stdbool.h>

typedef struct {
    pid_t process;
    int handle; /* a pidfd, since the id may be reused once its parent has reaped it */
} ct_released_process;

typedef CT_ARRAY(ct_released_process) ct_released;

struct ct_session;

/* As its last thread is detached. */
void ct_released_add(struct ct_session *session, pid_t process);

/* A traced parent's SIGCHLD tells how one ended. */
void ct_released_on_signal(struct ct_session *session, const siginfo_t *info);

/* Takes the ends of the orphans among them. Returns whether any is still running. */
bool ct_released_poll(struct ct_session *session);

/* Kills those that are left, and waits until they are dead. */
void ct_released_close(ct_released *released);

#endif
