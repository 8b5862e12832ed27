/* The observer that uses ptrace. It puts no handler in the child. */
#ifndef CT_OBSERVE_TRACER_TRACER_H
#define CT_OBSERVE_TRACER_TRACER_H

#include "observe/session.h"

/* Follows the seized child until the session is over, then kills and reaps all that it started. */
void ct_tracer_run(ct_session *session);

/* Deals with one stop or end, and resumes the thread unless the session is over. */
void ct_tracer_dispatch(ct_session *session, pid_t id, int wait_status);

#endif
