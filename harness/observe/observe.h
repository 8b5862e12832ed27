/* Runs a child and fills an observation. This folder alone forks, waits and traces. */
#ifndef CT_OBSERVE_OBSERVE_H
#define CT_OBSERVE_OBSERVE_H

#include "observation/observation.h"
#include "observe/injection.h"
#include "observe/stop.h"

/* Sees each event while its thread is still stopped, and may steer the run through `stop`. */
typedef void (*ct_driver)(void *context, const ct_event *event, ct_stop *stop);

typedef struct {
    int timeout_ms;    /* it starts afresh at a stop at ready, and as an injected fault goes in */
    bool needs_tracer; /* without it no child is run, and only the obstacle is filled in */
    bool keep_handlers;
    bool keep_sanitizer_handlers; /* if the others are dropped */
    ct_leak_check leak_check;
    bool stop_at_ready;        /* so that the driver gets a stopped thread with CT_EVENT_READY */
    bool stop_at_exit;         /* so that any exit, not only a handler's, gives CT_EVENT_EXITING */
    bool faults_are_permanent; /* nothing will mend the cause, so a few repeats prove a loop */
    bool judges_recoveries;    /* so a jump out of a handler is looked for by walking the stack */
    int extra_signal;          /* a signal to follow as if it were a fault, or 0 */
    const int *cancel_fd;      /* if not NULL, the run is abandoned when its peer hangs up */
    bool follows_actions;      /* fills in the observation's actions */
    /* The child calls exec, and every process that it leads to is observed. */
    bool is_program;
    bool awaits_crash; /* so a clean exit of the child does not end the run while others go on */
    const ct_injection *injection; /* or NULL; with one, the child does not say that it is ready */
    /* Optional. Asked as each finding begins; true ends the child, with CT_END_AT_FINDING. */
    bool (*is_settled_by_finding)(void *context, const ct_observation *seen);
    /* If not NULL, it is asked when time runs out, and true starts the timeout afresh. */
    bool (*is_working)(void *context, pid_t child);
    /* If not NULL, it is asked now and then whether a program that has survived need run on. */
    bool (*has_shown_enough)(void *context);
    ct_driver driver;
    void *context;
} ct_plan;

/* Returns twice, like fork. In the child it returns true at once, and the caller goes on with
 * observe/child/child.h. In the parent it returns false when the child and all that it started
 * are gone, with `seen` filled in. */
bool ct_observe_fork(const ct_plan *plan, ct_observation *seen);

#endif
