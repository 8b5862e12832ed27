/* A signal at every instruction: one trial for each point of a body. */
#ifndef CT_RUN_INTERRUPT_H
#define CT_RUN_INTERRUPT_H

#include "observe/interrupt/stepper.h"
#include "run/trial.h"

enum { CT_POINT_LIMIT = 100000, CT_AFRESH_LIMIT = 5000 };

/* The trial's subject is a fork of this process, and its `subscribers` are left for these to fill.
 * Both return as ct_trial_run does. */

/* The result is the first failed point's, if there is one, and its reason names them all. */
bool ct_interrupt_everywhere(const ct_trial *trial, ct_span span, ct_trial_result *result);

/* Tries one point, counted from 1. It is a skip if the body has no such point. */
bool ct_interrupt_once(const ct_trial *trial, ct_span span, size_t point, ct_trial_result *result);

#endif
