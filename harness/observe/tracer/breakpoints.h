/* Breakpoints, for any number of subscribers. A forked process inherits those of its parent. */
#ifndef CT_OBSERVE_TRACER_BREAKPOINTS_H
#define CT_OBSERVE_TRACER_BREAKPOINTS_H

#include "observe/session.h"

/* Puts one into the thread's process. Returns false, with the cause in errno, if it cannot be
 * written. Code that cannot be read cannot be reached either, and gets none. */
bool ct_breakpoint_set(const ct_subscriber *owner, ct_session *session, const ct_thread *thread,
                       uintptr_t address);

/* It comes out of this process now, if no other subscriber wants it, and of others when hit. */
void ct_breakpoint_clear(const ct_subscriber *owner, const ct_stop *stop, uintptr_t address);

void ct_breakpoints_clear_all(const ct_subscriber *owner, const ct_stop *stop);

/* Whether the subscriber still wants the one that the thread is on. */
bool ct_breakpoint_is_owned(const ct_subscriber *owner, const ct_stop *stop);

/* Takes every one out of the thread's process, as before letting go of it. */
void ct_breakpoints_lift(const ct_stop *stop);

/* Undoes that. The thread need not be stopped. */
void ct_breakpoints_put_back(ct_session *session, const ct_thread *thread);

/* For the tracer's loop. At a signal: if a breakpoint raised it, moves the PC back onto that. */
bool ct_breakpoint_recognise(ct_stop *stop);

/* Shows the hit to its owners, and has the thread step over the breakpoint if that stays. A
 * thread that an owner holds hits it again once it is released. */
void ct_breakpoint_hit(ct_stop *stop);

/* At every stop: puts back the one that the thread was stepping over. */
void ct_breakpoint_end_step(const ct_stop *stop);

#endif
