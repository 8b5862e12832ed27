/* A child inherits what its host has leaked, and loses what only the host's other threads point at.
 * Those threads move on, so only a copy of the host from the same instant can tell which leaks
 * these are. The subreaper is such a copy. */
#ifndef CT_OBSERVE_LAUNCH_INHERITED_LEAKS_H
#define CT_OBSERVE_LAUNCH_INHERITED_LEAKS_H

#include "observe/session.h"

/* Whether the next child needs a subreaper for this. */
bool ct_inherited_leaks_may_change(void);

/* In the subreaper, before it forks the child: whether another thread held a lock of the
 * sanitizer's heap at the fork, so that the child would hang. Older runtimes do not guard against
 * that. */
bool ct_heap_was_locked_at_fork(void);

/* In the parent, before it dismisses the subreaper. */
void ct_inherited_leaks_ask(ct_session *session);

/* In the subreaper, once it is dismissed. It may leave a symbolizer running. */
void ct_inherited_leaks_answer(ct_subreaper_news *news);

#endif
