/* The processes that the tracer has let go of. Their ends reach only their parents, and they still
 * have to be gone when the run is over. */
#ifndef CT_OBSERVE_TRACER_DETACHED_PROCESSES_H
#define CT_OBSERVE_TRACER_DETACHED_PROCESSES_H

#include "observe/session.h"

typedef struct {
    pid_t process;
    int handle; /* a pidfd, since the id may be reused once its parent has reaped it */
} ct_detached_process;

/* All zeroes is none. */
typedef struct {
    bool has_child;
    unsigned running; /* its share of the session's `untraced` */
    CT_ARRAY(ct_detached_process) others;
} ct_detached_processes;

/* Detaches from a stopped thread. Returns false if it must first run to one more stop. */
bool ct_thread_let_go(ct_thread *thread);

/* As the tracer lets go of its leader. */
void ct_detached_add(ct_detached_processes *detached, ct_session *session, pid_t process);

/* As the tracer takes that back. */
void ct_detached_remove(ct_detached_processes *detached, ct_session *session, pid_t process);

/* A traced parent's SIGCHLD tells how one ended, and so does its return from a wait. */
void ct_detached_on_stop(ct_detached_processes *detached, const ct_stop *stop);

/* Takes the ends of those that are ours to wait for, and counts those that still run. Returns when
 * to look again. */
int64_t ct_detached_poll(ct_detached_processes *detached, ct_session *session, int64_t now);

/* Kills those that are left, and waits until they are dead. */
void ct_detached_close(ct_detached_processes *detached, const ct_session *session);

#endif
