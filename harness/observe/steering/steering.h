/* The subscribers behind the clauses that steer a run. They serve a death test and a program alike.
 * What they are given is borrowed until the run ends. */
#ifndef CT_OBSERVE_STEERING_STEERING_H
#define CT_OBSERVE_STEERING_STEERING_H

#include "observe/subscriber.h"

/* No fault counts until this milestone. A run that never gets there is an error. */
ct_subscriber ct_counting_point(const char *milestone);

typedef struct {
    const ct_crasher *crasher;
    const char *function; /* or NULL, for the handler's first instruction */
} ct_second_fault_plan;

/* Puts in a fault while a counted one is being handled. A run in which it cannot is an error. */
ct_subscriber ct_second_fault(const ct_second_fault_plan *plan);

typedef struct {
    long number;
    int error;
    bool was_made;
} ct_failing_call;

typedef CT_ARRAY(ct_failing_call) ct_failing_calls;

/* From the first counted fault on, these fail in its process, and in those that it then starts. */
ct_subscriber ct_call_failer(ct_failing_calls *calls);

/* Follows a longjmp out of the first counted fault's handler, to learn where it lands. */
ct_subscriber ct_landing_finder(void);

#endif
