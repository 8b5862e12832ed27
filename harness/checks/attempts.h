/* Trying one trial with several faults of its signal. */
#ifndef CT_CHECKS_ATTEMPTS_H
#define CT_CHECKS_ATTEMPTS_H

#include "checks/trial.h"

/* Gets a fault that arrived as promised, at a handler that neither hung, looped nor jumped wild. */
typedef void (*ct_attempt_judge)(const ct_trial *trial, const ct_event *fault,
                                 ct_judgement *judgement);

/* With the trial's own crasher. */
void ct_attempt(const ct_trial *model, ct_attempt_judge judge, ct_outcome *outcome);

/* With one fault after another, until the subject leaves one alone, which `judge` then decides on.
 * The case is skipped if the subject claims them all. */
void ct_attempt_unclaimed(const ct_trial *model, ct_attempt_judge judge, ct_outcome *outcome);

/* With each kind of fault. Returns false, at once, for a failure or an error. Otherwise any pass
 * stands, also one that `outcome` held before. */
bool ct_attempt_each(const ct_trial *model, ct_attempt_judge judge, ct_outcome *outcome);

/* Likewise with one more crasher, which has a case of its own. A hang, a loop or a wild jump is
 * left for that case to report. */
bool ct_attempt_also(const ct_trial *model, const ct_crasher *crasher, ct_attempt_judge judge,
                     ct_outcome *outcome);

/* The crashers that stand for a signal's kinds of fault, then NULL. */
const ct_crasher *ct_typical_crasher(int signo, size_t index);

/* Not in the catalogue: the signal, sent as by kill. */
ct_crasher ct_sent_signal(int signo);

#endif
