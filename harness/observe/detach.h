/* Letting go of a process for LeakSanitizer, which stops its threads with ptrace and so fails if
 * they are traced already. It does that from a task cloned with CLONE_UNTRACED, so a process is
 * followed up to that very system call. */
#ifndef CT_OBSERVE_DETACH_H
#define CT_OBSERVE_DETACH_H

#include "observe/session.h"
#include "observe/tracee.h"

/* Call these at each entry into a system call, and at each exec. */
void ct_detach_on_syscall(ct_stop *stop, ct_thread *thread, const ct_syscall *call);
void ct_detach_on_exec(ct_thread *thread);

/* Has every thread of the process stop at its system calls from now on. */
void ct_detach_expect_leak_check(ct_session *session, pid_t process);

/* In place of resuming a thread that is leaving. It may remove threads from the table. */
void ct_detach_thread(ct_session *session, ct_thread *thread, int signo);

/* Lets the thread that began it go on, once the others have left or ended. */
void ct_detach_finish(ct_session *session);

#endif
