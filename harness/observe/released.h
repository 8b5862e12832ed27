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
struct ct_stop;

/* Before it is let go of. A SIGCHLD may be blocked, or merged with a sibling's, so the parent's
 * system calls are followed too. */
void ct_released_follow_parent(struct ct_session *session, pid_t process);

/* As its last thread is detached. */
void ct_released_add(struct ct_session *session, pid_t process);

/* A traced parent's SIGCHLD tells how one ended. */
void ct_released_on_signal(struct ct_session *session, const siginfo_t *info);

/* So does its return from a wait, at whatever kind of stop. */
void ct_released_on_stop(const struct ct_stop *stop);

/* Takes the ends of the orphans among them. Returns whether any is still running. */
bool ct_released_poll(struct ct_session *session);

/* Kills those that are left, and waits until they are dead. */
void ct_released_close(ct_released *released);

#endif
