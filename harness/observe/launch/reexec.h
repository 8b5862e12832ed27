/* A child that is a fresh execution of this program. It runs unobserved until it arrives at its
 * assertion. From there it is like a forked child, but with its own threads and addresses. */
#ifndef CT_OBSERVE_LAUNCH_REEXEC_H
#define CT_OBSERVE_LAUNCH_REEXEC_H

#include "observe/child/start.h"

/* Shared memory that lasts through an exec. It begins with the mailbox. */
typedef struct ct_ticket ct_ticket;

/* Returns MAP_FAILED, with errno set, on failure. */
ct_ticket *ct_ticket_open(const ct_session *session, const ct_child_setup *setup);
void ct_ticket_close(ct_ticket *ticket, const ct_session *session);

/* Returns once the child has arrived, or the session is over. */
void ct_reexec_start(ct_ticket *ticket, ct_session *session, bool needs_subreaper);

/* Takes in the threads that the child has already. It must be the last subscriber. */
ct_subscriber ct_reexec_greeter(void);

/* As a program starts. Returns whether it was started as such a child. If so, it gives the plan's
 * notes, which are empty if they could not be had. */
bool ct_reexec_resume(char *const *arguments, ct_text *notes);

/* In that child, in place of ct_observe_fork. */
void ct_reexec_arrive(ct_plan plan);

#endif
