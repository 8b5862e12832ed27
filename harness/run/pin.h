/* A parent and its traced child only ever take turns, and handing over is several times as fast
 * when it does not have to wake another processor. */
#ifndef CT_RUN_PIN_H
#define CT_RUN_PIN_H

#include "run/case.h"

#include <sched.h>
#include <stdbool.h>

/* All zeroes is no pin. */
typedef struct {
    bool is_pinned;
    cpu_set_t usual;
} ct_pin;

/* Keeps this process, and the children that it forks meanwhile, on the processor that it is on. */
void ct_pin_to_processor(ct_pin *pin);
/* The same, unless the subject is someone else's: one processor would hide its threads' races. */
void ct_pin_if_harmless(ct_pin *pin, const ct_subject *subject);
void ct_unpin(const ct_pin *pin);

#endif
