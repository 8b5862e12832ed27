/* Clauses and an observation in, a verdict and its reason out. */
#ifndef CT_JUDGE_CLAUSES_H
#define CT_JUDGE_CLAUSES_H

#include "judge/clause_table.h"

/* The observation must be annotated as the clauses' traits ask. */
ct_judge ct_judge_clauses;

/* Whether a fault's signal, code or address breaks a clause. */
bool ct_fault_breaks_clauses(const ct_observation *seen, const ct_fault *fault, ct_clauses clauses);

#endif
