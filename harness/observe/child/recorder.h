/* The child's half of the observer that needs no ptrace.
 *
 * It puts a handler of its own around each fault's action. That handler posts each step in the
 * mailbox, and waits while the parent looks at it. All of it is async-signal-safe. */
#ifndef CT_OBSERVE_CHILD_RECORDER_H
#define CT_OBSERVE_CHILD_RECORDER_H

#include <signal.h>

/* The parent sends this to learn where a child is stuck. valgrind keeps SIGRTMAX for itself. */
#define CT_SIGNAL_WHERE (SIGRTMAX - 1)

void ct_recorder_install(void);

/* Tells the parent if the body has replaced one of those handlers, and so may have hidden faults.
 */
void ct_recorder_check_handlers(void);

/* A fault in alignment-checking mode enters its handler in that mode. */
void ct_stop_checking_alignment(void);

#endif
