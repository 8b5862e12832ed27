/* Finds out, before the fork, whether ptrace is refused or useless here. */
#ifndef CT_OBSERVE_TRACER_PTRACE_SUPPORT_H
#define CT_OBSERVE_TRACER_PTRACE_SUPPORT_H

#include "observe/session.h"

/* Each returns a phrase for a reason, or NULL if there is nothing of the kind. */

/* The tracer cannot work here. */
const char *ct_obstacle_to_tracing(void);

/* It would work, but not reliably. */
const char *ct_hazard_to_tracing(void);

/* Something else in the host has waited for a tracee. That fails the run, and is a hazard from now
 * on. */
void ct_lose_to_competing_wait(ct_session *session);

/* For the errno value with which ptrace was refused. Never NULL. */
const char *ct_explain_refusal(int error);

#endif
