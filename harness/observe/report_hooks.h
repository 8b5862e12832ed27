/* A sanitizer that recovers would lose its report in silence once the body has closed the pipe, or
 * in a process made by vfork. UBSan and TSan each call an empty function at every report. Defining
 * it would clash with programs that do, so the tracer puts a breakpoint on it, and sends the thread
 * to a function of ours in its place. */
#ifndef CT_OBSERVE_REPORT_HOOKS_H
#define CT_OBSERVE_REPORT_HOOKS_H

#include "observe/session.h"

/* Before the child passes the gate. */
void ct_report_hooks_lay(ct_session *session);

/* Returns true if the signal came from one of them, and must not be delivered. */
bool ct_report_hooks_hit(ct_stop *stop, const siginfo_t *info);

/* Before the tracer lets go of the process. */
void ct_report_hooks_remove(const ct_stop *stop);

#endif
