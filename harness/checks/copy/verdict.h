/* The verdict on a copy case. It is pure. */
#ifndef CT_CHECKS_COPY_VERDICT_H
#define CT_CHECKS_COPY_VERDICT_H

#include "checks/copy/log.h"
#include "judge/judgement.h"
#include "observation/observation.h"

/* With `recovers`, there must have been a SIGBUS; without, any fault is a failure. */
void ct_judge_copies(const ct_observation *seen, const ct_copy_log *log, bool recovers,
                     ct_judgement *judgement);

#endif
