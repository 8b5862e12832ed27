/* Executes many divides under a subject's handler, in as few children as it allows.
 *
 * The parent puts the child on each divide, and takes it off again as the handler returns, so no
 * instruction at a wrong resume address ever runs. */
#ifndef CT_CHECKS_SIGNALS_X86_64_SWEEP_H
#define CT_CHECKS_SIGNALS_X86_64_SWEEP_H

#include "checks/signals/x86_64/arena.h"
#include "run/case.h"

typedef enum { CT_DIVIDE_RESUMED, CT_DIVIDE_ENDED, CT_DIVIDE_HUNG } ct_divide_fate;

typedef struct {
    ct_divide_fate fate;
    intptr_t advance;           /* if it resumed: from the start of the divide */
    ct_instruction instruction; /* the independent decoder's view */
} ct_divide_result;

typedef struct ct_sweep ct_sweep;

struct ct_sweep {
    ct_trial trial; /* the check's own */
    ct_encoding *encodings;
    size_t count;
    size_t common; /* if none of the first so many is moved on, the rest are not tried */
    /* Optional: sets up the registers that a divide does not use; sees its fault and its resume. */
    void (*prepare)(ct_sweep *sweep, ct_registers *registers, ct_stop *stop);
    void (*inspect)(ct_sweep *sweep, const ct_event *event, ct_stop *stop);
    void *context;

    /* Filled in by the run: */
    ct_divide_result *results;
    size_t tried; /* while it runs, also the index of the divide in progress */
    size_t moved;
};

/* Returns true if there are results to judge; the outcome then holds the first breach of a standing
 * rule, if there was one. Otherwise it has decided: the sweep could not be made, or the subject
 * steps over no divide. Either way, free `results`. */
bool ct_sweep_run(ct_sweep *sweep, ct_outcome *outcome);

/* Adds "f7 7d fc". */
void ct_describe_bytes(ct_text *text, const ct_encoding *encoding);

#endif
