/* Checks of what a subject does with a fault that it does not claim. */
#ifndef CT_CHECKS_UNCLAIMED_H
#define CT_CHECKS_UNCLAIMED_H

#include "checks/trial.h"
#include "judge/chaining.h"

/* Runs `model` with one crasher of its signal after another, until the subject leaves one alone,
 * and has `judge` decide on that one. The case is skipped if the subject claims them all. */
void ct_try_unclaimed_fault(const ct_trial *model, ct_fault_judge judge, ct_outcome *outcome);

#endif
