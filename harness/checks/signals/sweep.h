/* Executes many faulting instructions under a subject's handler, in as few children as it allows.
 *
 * The parent puts the child on each one, and takes it off again as the handler returns, so nothing
 * at a wrong resume address ever runs. */
#ifndef CT_CHECKS_SIGNALS_SWEEP_H
#define CT_CHECKS_SIGNALS_SWEEP_H

#include "judge/sweep.h"
#include "observe/subscriber.h"
#include "run/case.h"

/* One instruction to execute. Each processor has its own kind. */
typedef struct ct_encoding ct_encoding;

typedef struct ct_sweep ct_sweep;

struct ct_sweep {
    ct_trial trial; /* the check's own */
    ct_encoding *encodings;
    size_t count;
    size_t common; /* if none of the first so many is moved on, the rest are not tried */
    /* Optional: sets up the registers that an instruction does not use; sees its fault, and then
     * its resume, where it adds to `changes`. */
    void (*prepare)(ct_sweep *sweep, ct_registers *registers, ct_stop *stop);
    void (*inspect)(ct_sweep *sweep, const ct_event *event, ct_stop *stop);
    void *context;

    /* Filled in by the run: */
    ct_swept *results;
    size_t tried; /* while it runs, also the index of the instruction in progress */
    size_t moved;
    ct_register_changes changes;
};

/* Each runs the sweep, and judges it: by where the handler resumed, or by what it changed. */
void ct_sweep_advance(ct_sweep *sweep, ct_outcome *outcome);
void ct_sweep_registers(ct_sweep *sweep, ct_outcome *outcome);

#endif
