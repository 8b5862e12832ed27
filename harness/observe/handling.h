/* Follows a traced thread from a fault, into its handler, and out again.
 *
 * Delivering the signal with a single step stops the thread on the handler's first instruction.
 * From there its system calls are followed, and the end of rt_sigreturn shows where it resumes. */
#ifndef CT_OBSERVE_HANDLING_H
#define CT_OBSERVE_HANDLING_H

#include "observe/session.h"
#include "observe/step.h"
#include "observe/tracee.h"

void ct_handling_fault(ct_stop *stop, ct_thread *thread, const siginfo_t *info);
void ct_handling_entered(ct_stop *stop, ct_thread *thread);
void ct_handling_ignored(ct_stop *stop, ct_thread *thread);
void ct_handling_stuck(ct_stop *stop, ct_thread *thread);

/* For the recorder, which sees the return itself, and no system call. */
void ct_handling_returned(ct_stop *stop, ct_thread *thread, uintptr_t context);

void ct_handling_syscall(ct_stop *stop, ct_thread *thread, const ct_syscall *call);

/* Whether the verdict needs every jump out of a handler, so that it is worth walking stacks. */
bool ct_handling_is_exact(const ct_session *session);

/* Notices the handlers that the thread has jumped out of. */
void ct_handling_update(ct_stop *stop, ct_thread *thread);

/* An event at the thread's PC, as part of whatever fault it is handling. */
ct_event ct_handling_event(const ct_stop *stop, const ct_thread *thread, ct_event_kind kind);

ct_pace ct_handling_pace(const ct_session *session, const ct_thread *thread);

#endif
