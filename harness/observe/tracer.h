/* The observer that uses ptrace. It puts no handler in the child. */
#ifndef CT_OBSERVE_TRACER_H
#define CT_OBSERVE_TRACER_H

#include "observe/session.h"

/* Follows the seized child until the session is over, then kills and reaps all that it started. */
void ct_tracer_run(ct_session *session);

#endif
