/* The judges of the clauses about how faults were recovered from, and how many there were. */
#ifndef CT_JUDGE_RECOVERY_H
#define CT_JUDGE_RECOVERY_H

#include "judge/clause_table.h"

/* "next", "retry", "redirect" or "jump" for a public CT_RECOVERY_*; else NULL. */
const char *ct_recovery_name(int recovery);

ct_truth ct_judge_recovery(const ct_evidence *evidence, const ct_clause *clause, ct_text *why);
ct_truth ct_judge_resumes_in(const ct_evidence *evidence, const ct_clause *clause, ct_text *why);
ct_truth ct_judge_fault_count(const ct_evidence *evidence, const ct_clause *clause, ct_text *why);

#endif
