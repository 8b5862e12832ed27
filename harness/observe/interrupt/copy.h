/* Observes a copy of a stopped child, which goes on from the same instruction. */
#ifndef CT_OBSERVE_INTERRUPT_COPY_H
#define CT_OBSERVE_INTERRUPT_COPY_H

#include "observe/interrupt/stepper.h"
#include "observe/observe.h"

/* One for each run of the original. All zeroes to begin with. */
typedef struct {
    ct_stop *original;
    ct_scalable_registers scalable; /* the original's, which its fork clears in both */
    bool has_looked;
    bool has_unshared_state; /* as of the last look */
    ct_stepping *stepping;   /* of the latest copy */
    bool is_abandoned; /* it was about to do what only the original can, so it shows nothing */
} ct_copier;

/* Call it at every point. Returns whether a copy made there would start out faithful. */
bool ct_copier_prepare(ct_copier *copier, ct_stop *original);

/* Like ct_observe_fork in the parent, for a copy that is sent the stepping's signal at once. */
void ct_observe_copy(ct_copier *copier, ct_plan *plan, ct_subscribers *subscribers,
                     ct_observation *seen);

#endif
