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

/* For a thread that has called exit, or returned from the body. The parent cannot see a jump out of
 * a handler, and learns of it by the stack pointer here. */
void ct_recorder_exiting(void);
void ct_recorder_returning(void);

/* Ends the child by the default action of a signal. */
_Noreturn void ct_child_die_by(int signo);

/* A fault in alignment-checking mode enters its handler in that mode. */
void ct_stop_checking_alignment(void);

/* Where our handlers return to. The C library puts its own in each action that it installs, so this
 * one also shows that the action has not been saved and put back. */
void ct_recorder_restorer(void);

#endif
