/* Runs a child and fills an observation. This folder alone forks, waits and traces. */
#ifndef CT_OBSERVE_OBSERVE_H
#define CT_OBSERVE_OBSERVE_H

#include "observe/subscriber.h"

/* How to make the child a fresh execution of this program, which calls ct_reexec_arrive. */
typedef struct {
    char *const *arguments;
    const char *folder;
    int timeout_ms; /* until it arrives */
    ct_text *notes; /* lent to the child, which may write in them until then */
    bool keeps_earlier_stderr;
} ct_reexec_plan;

typedef struct {
    const ct_reexec_plan *reexec; /* or NULL for a copy of this process */
    /* stdio is left as it is, stderr is kept whole, and a sanitizer's exit is not taken for the
     * signal that it reports. */
    bool is_verbatim;
    int timeout_ms; /* it starts afresh at a stop at ready, and as an injected fault goes in */
    const int *cancel_fd; /* if not NULL, the run is abandoned when its peer hangs up */
    bool is_copy;         /* of a child that is stopped meanwhile; it starts no process */
    bool needs_tracer;    /* without it no child is run, and only the obstacle is filled in */

    /* What the child is set up with: */
    bool keep_handlers;
    bool keep_sanitizer_handlers; /* if the others are dropped */
    ct_leak_check leak_check;
    bool stop_at_ready; /* so that CT_EVENT_READY comes with a stopped thread */

    /* Which faults are followed, and how closely: */
    int extra_signal;       /* a signal to follow as if it were a fault, or 0 */
    bool whole_tree;        /* those of every process, and a subscriber says when the run is over */
    bool runs_crashers;     /* the child's faults are provoked ones, which nothing will mend */
    bool judges_recoveries; /* so every jump out of a handler is worth a walk of the stack */
    bool stop_at_exit;      /* so that an exit with no fault before it gives CT_EVENT_EXITING */
    bool ignores_startup;   /* earlier runs have shown that no program's start-up needs following */
} ct_plan;

/* Returns twice, like fork. In the child it returns true at once, and the caller goes on with
 * observe/child/child.h. In the parent it returns false when the child and all that it started
 * are gone, with `seen` filled in. It adds the observer's own subscribers to the list. */
bool ct_observe_fork(const ct_plan *plan, ct_subscribers *subscribers, ct_observation *seen);

#endif
