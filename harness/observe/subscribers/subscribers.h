/* The subscribers that the tracer always has, and those that a plan may add. */
#ifndef CT_OBSERVE_SUBSCRIBERS_SUBSCRIBERS_H
#define CT_OBSERVE_SUBSCRIBERS_SUBSCRIBERS_H

#include "observe/subscriber.h"

/* Follows each fault into its handler and out again. It comes first, so others see the result. */
ct_subscriber ct_handler_follower(void);

/* Saves the child's gcov counters, which a signal or _exit would lose. */
ct_subscriber ct_coverage_saver(void);

/* Keeps code that looks for a debugger from taking the tracer for one. */
ct_subscriber ct_tracer_pid_hider(void);

/* Fills in the callers of faults and findings. */
ct_subscriber ct_caller_finder(void);

/* Whether its tracer is a debugger, as opposed to strace or its like. */
bool ct_is_debugged(pid_t thread);

/* Ends a run that has faulted and provably can never go on, without waiting for its timeout. */
ct_subscriber ct_deadlock_prover(void);

/* The same with no fault, and sooner, once the flag is set. */
ct_subscriber ct_deadlock_prover_from(const bool *has_begun);

/* Records each run of ct_planted_handler. */
ct_subscriber ct_planted_handler_recorder(void);

/* Holds the first thread that faults until a second has, and then runs both through their handlers
 * an instruction at a time, with the ready thread ahead by so many. With 0 they are kept on the
 * same instruction wherever their paths allow. A race in a handler then shows on every run. */
ct_subscriber ct_lockstep(const int *head_start);

/* Lets a crash reporter of the tree attach to a thread with ptrace. */
ct_subscriber ct_thread_lender(void);

#endif
