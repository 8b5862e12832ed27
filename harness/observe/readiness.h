/* Telling when a program is ready, and which thread is to take the fault. */
#ifndef CT_OBSERVE_READINESS_H
#define CT_OBSERVE_READINESS_H

#include "observe/session.h"

void ct_readiness_on_syscall(ct_stop *stop, const ct_syscall *call, bool has_just_execed);

/* Returns whether the signal was the breakpoint of symbol:NAME. */
bool ct_readiness_on_breakpoint(ct_stop *stop, const siginfo_t *info);

/* Moves the stage on as far as CT_AWAITING_STOP, where it interrupts the victim. */
void ct_readiness_tick(ct_session *session);

/* Samples the threads. True once all have been asleep in every sample for a while. */
bool ct_tree_is_quiet(ct_session *session);

#endif
