/* Clauses and an observation in, a verdict and its reason out. */
#ifndef CT_JUDGE_CLAUSES_H
#define CT_JUDGE_CLAUSES_H

#include "judge/clause_table.h"

/* The fault that the clauses are about, or NULL. */
const ct_event *ct_judged_fault(const ct_observation *seen, ct_clauses clauses);

/* The observation must be annotated as the clauses' traits ask. */
void ct_judge_clauses(const ct_observation *seen, ct_clauses clauses, ct_judgement *judgement);

/* The same without the reason, whose wording takes longer than the verdict. */
bool ct_clauses_pass(const ct_observation *seen, ct_clauses clauses);

/* Whether a fault's signal, code or address breaks a clause. */
bool ct_fault_breaks_clauses(const ct_observation *seen, const ct_event *fault, ct_clauses clauses);

#endif
