/* A process between the parent and the child, for when ptrace cannot do its two jobs: keeping the
 * child's exit status from a host that ignores SIGCHLD, and finding everything that it started. */
#ifndef CT_OBSERVE_LAUNCH_SUBREAPER_H
#define CT_OBSERVE_LAUNCH_SUBREAPER_H

#include "observe/session.h"

/* Like fork, but through a subreaper, which it notes in the session. In the child it also sets
 * `*parent` to the subreaper. */
pid_t ct_subreaper_fork(ct_session *session, pid_t *parent);

/* Makes this process the subreaper, and returns only in its child. */
void ct_become_subreaper(ct_subreaper_news *news, pid_t *parent, pid_t (*fork_child)(void));

/* For a child that is not traced, with or without a subreaper. Tells the session if it has ended,
 * or the subreaper is gone. Otherwise returns true. */
bool ct_subreaper_poll(ct_session *session);

/* Has the subreaper kill and reap all its descendants, and waits for that. */
void ct_subreaper_dismiss(ct_session *session);

#endif
