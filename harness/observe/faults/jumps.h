/* Whether a thread has left a handler by a jump, which no system call announces. */
#ifndef CT_OBSERVE_FAULTS_JUMPS_H
#define CT_OBSERVE_FAULTS_JUMPS_H

#include "observe/session.h"

/* On the handler's first instruction: notes where its frame is. */
void ct_read_handlers_frame(const ct_stop *stop, ct_taken_fault *taken);

/* The stack pointer settles most cases, and with `is_exact` a walk of the stack most others. Where
 * even that cannot tell, it returns false, and marks the story. */
bool ct_has_left_handler(const ct_stop *stop, const ct_taken_fault *taken, bool is_exact);

/* At a fault that the processor has raised: whether a handler that seemed to be left may be what is
 * about to die of it, off its stack or with its frame smashed. If that is not certain, it marks the
 * story. */
bool ct_may_die_in_left_handler(const ct_stop *stop, const ct_taken_fault *left,
                                const ct_fault *fault);

#endif
