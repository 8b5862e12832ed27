/* From an observation to a verdict, for every kind of case. */
#ifndef CT_JUDGE_VERDICT_H
#define CT_JUDGE_VERDICT_H

#include "judge/judgement.h"

/* What a case claims, beyond the standing rules. */
typedef struct {
    int handled_signal;         /* it is skipped unless the subject's handler can get this; or 0 */
    const ct_crasher *promised; /* its fault must arrive as the catalogue says; or NULL */
    bool must_be_unclaimed;     /* it is skipped if the subject recovers from that fault */
    ct_clauses clauses;
    ct_judge *judge; /* it is asked only if all of the above, and the standing rules, hold */
    const void *measured;
    ct_cause circumstance; /* what to blame if the handler breaks a standing rule only here */
    /* The run is only there to compare with, and another case fails a handler that misbehaves in
     * it. So here that is a skip. */
    bool is_control;
} ct_claims;

#define CT_NO_HANDLER "the subject has no handler for %s"

/* The verdict starts undecided, and is an error if it stays so. */
void ct_judge_case(const ct_claims *claims, const ct_observation *seen, ct_judgement *judgement);

/* For a case that claims no more than the standing rules. */
ct_judge ct_judge_nothing_more;

/* The fault that the clauses are about, or NULL. */
const ct_fault *ct_judged_fault(const ct_observation *seen, ct_clauses clauses);

#endif
