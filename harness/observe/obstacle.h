/* What rules out the tracer, or should, before it is tried. */
#ifndef CT_OBSERVE_OBSTACLE_H
#define CT_OBSERVE_OBSTACLE_H

/* Each returns a phrase for a reason, or NULL if there is nothing of the kind. */

/* The tracer cannot work here. */
const char *ct_obstacle_to_tracing(void);

/* It would work, but not reliably. */
const char *ct_hazard_to_tracing(void);

/* Something else in the host has waited for a tracee. That is a hazard from now on. */
void ct_note_competing_wait(void);

/* For the errno value with which ptrace was refused. Never NULL. */
const char *ct_explain_refusal(int error);

#endif
