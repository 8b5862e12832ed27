/* A crasher's fault, and what the subject made of it. Instructions must be annotated. */
#ifndef CT_JUDGE_PROMISE_H
#define CT_JUDGE_PROMISE_H

#include "judge/judgement.h"

/* Decides the verdict, and returns true, unless the fault arrived as the catalogue promises. */
bool ct_judge_promise(const ct_observation *seen, const ct_crasher *crasher,
                      ct_judgement *judgement);

/* Whether the subject dealt with the first fault itself, and did not pass it on: by stepping over
 * it, by mending its cause or by a redirect. */
bool ct_is_claimed_by_subject(const ct_observation *seen);

#endif
