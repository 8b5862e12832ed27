/* What holds for every run, whatever it claims. Each returns true if it has decided the verdict. */
#ifndef CT_JUDGE_RULES_H
#define CT_JUDGE_RULES_H

#include "judge/judgement.h"
#include "observation/observation.h"

/* An error, if the harness failed or the set-up went wrong. A skip, if no child could be run. */
bool ct_judge_start(const ct_observation *seen, ct_judgement *judgement);

/* A failure, if the child hung, looped on a fault or recursed on one. */
bool ct_judge_progress(const ct_observation *seen, ct_judgement *judgement);

/* A failure, if a sanitizer found anything. Its report of a fatal signal is not a finding. */
bool ct_judge_findings(const ct_observation *seen, ct_judgement *judgement);
void ct_fail_by_finding(const ct_finding *finding, ct_judgement *judgement);

/* Turns a pass into a skip, if a finding may have been missed. Call it last. */
void ct_judge_missed_findings(const ct_observation *seen, ct_judgement *judgement);

#endif
