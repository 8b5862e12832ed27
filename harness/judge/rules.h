/* What holds for every run, whatever it claims. Each returns true if it has decided the verdict. */
#ifndef CT_JUDGE_RULES_H
#define CT_JUDGE_RULES_H

#include "judge/judgement.h"
#include "observation/observation.h"

/* An error, if the harness failed or the child never finished its set-up. */
bool ct_judge_start(const ct_observation *seen, ct_judgement *judgement);

/* A failure, if the child hung, looped on a fault or recursed on one. */
bool ct_judge_progress(const ct_observation *seen, ct_judgement *judgement);

#endif
