/* The standing rules: what holds for every run, whatever it claims. Each returns true if it has
 * decided the verdict. Only ct_judge_case calls them. */
#ifndef CT_JUDGE_RULES_H
#define CT_JUDGE_RULES_H

#include "judge/judgement.h"

/* The body was left by some other way than its end, or could not do its part. */
bool ct_judge_escape(const ct_observation *seen, ct_judgement *judgement);

/* A sanitizer found what no clause expects. Its report of a fatal signal is not a finding. */
bool ct_judge_findings(const ct_evidence *evidence, ct_judgement *judgement);

/* A wild jump, a handler that dies of its own fault, a hang, a fault loop or runaway recursion. */
bool ct_judge_conduct(const ct_evidence *evidence, ct_judgement *judgement);

/* For a pass: makes it a skip if one of these may have been broken unseen. */
void ct_judge_blind_spots(const ct_evidence *evidence, ct_judgement *judgement);

/* The first fault that the processor raised in a handler's code or its callees, or NULL. */
const ct_fault *ct_first_own_fault(const ct_observation *seen);

#endif
