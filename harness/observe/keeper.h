/* A process between the parent and the child, for when ptrace cannot do its two jobs: keeping the
 * child's exit status from a host that ignores SIGCHLD, and finding everything that it started. */
#ifndef CT_OBSERVE_KEEPER_H
#define CT_OBSERVE_KEEPER_H

#include "observe/session.h"

/* Like fork, but through a keeper, which it notes in the session. In the child it also sets
 * `*parent` to the keeper. */
pid_t ct_keeper_fork(ct_session *session, pid_t *parent);

/* Ends the session if the child has ended, or the keeper is gone. */
void ct_keeper_poll(ct_session *session);

/* Has the keeper kill and reap all its descendants, and waits for that. */
void ct_keeper_dismiss(ct_session *session);

#endif
