/* The first steps of a forked child. Private to observe/. */
#ifndef CT_OBSERVE_CHILD_START_H
#define CT_OBSERVE_CHILD_START_H

#include "observe/session.h"

/* Separates the child from its host, and returns once the parent is watching. */
void ct_child_start(ct_session *session, pid_t parent);

#endif
