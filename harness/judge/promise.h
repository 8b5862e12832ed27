/* Judging a crasher's fault, and a subject's conduct after it. Instructions must be annotated. */
#ifndef CT_JUDGE_PROMISE_H
#define CT_JUDGE_PROMISE_H

#include "judge/judgement.h"
#include "observation/observation.h"

/* Returns the crasher's fault if it arrived as promised. Otherwise it decides the verdict. */
const ct_event *ct_judge_promise(const ct_observation *seen, const ct_crasher *crasher,
                                 ct_judgement *judgement);

/* Fails a hang, a loop, a runaway recursion or a wild jump, and returns whether it did. */
bool ct_judge_conduct(const ct_observation *seen, const ct_event *fault, ct_judgement *judgement);

/* Whether the subject dealt with the fault itself, by stepping over it or by mending its cause. */
bool ct_fault_was_claimed(const ct_observation *seen, const ct_event *fault);

/* The verdict of a crasher's own case. */
void ct_judge_crasher(const ct_observation *seen, const ct_crasher *crasher,
                      ct_judgement *judgement);

#endif
