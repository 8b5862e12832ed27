/* Running a thread for one instruction, unnoticed. */
#ifndef CT_OBSERVE_STEP_H
#define CT_OBSERVE_STEP_H

#include "observe/threads.h"

/* Call it before resuming the thread. The step ends in a SIGTRAP, which would cost the child its
 * handler if it were blocked, so that signal is unblocked for the step. */
void ct_step_begin(ct_thread *thread);

/* Call it at every stop. Returns whether the thread was stepping. */
bool ct_step_end(ct_thread *thread);

#endif
