/* From a tracee's wait status to what is done about it. */
#ifndef CT_OBSERVE_DISPATCH_H
#define CT_OBSERVE_DISPATCH_H

#include "observe/session.h"

typedef enum {
    CT_STOP_GONE,
    CT_STOP_SIGNAL,
    CT_STOP_SYSCALL,
    CT_STOP_GROUP,
    CT_STOP_EXEC,
    CT_STOP_EXITING,
    CT_STOP_CREATING, /* a thread or a process; it is still in the system call */
    CT_STOP_RESTING,  /* a new thread, or an interrupt */
} ct_stop_kind;

ct_stop_kind ct_classify_status(int status);

/* Deals with the stop or the end, and resumes the thread unless the session is over. */
void ct_dispatch(ct_session *session, pid_t id, int status);

/* Finds the thread in the table, or adds it. Returns NULL, having failed the session, if it cannot.
 */
ct_thread *ct_stopped_thread(ct_session *session, pid_t id);

/* Returns false if the thread has been killed. */
bool ct_stop_open(ct_stop *stop, ct_session *session, const ct_thread *thread);

#endif
