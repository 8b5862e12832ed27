/* What can be said of a list of clauses before any child runs. */
#ifndef CT_JUDGE_VALIDATE_H
#define CT_JUDGE_VALIDATE_H

#include "judge/clause_table.h"

/* An error, if a clause is malformed, two contradict each other, or none makes a claim. Returns
 * whether it decided. Nothing else in this folder takes clauses that it has not passed. */
bool ct_judge_validity(ct_clauses clauses, ct_judgement *judgement);

/* A skip, if a ct_sanitizer clause asks for what none of these ct_tool bits reports. */
bool ct_judge_missing_sanitizer(ct_clauses clauses, unsigned tools, ct_judgement *judgement);

/* Whether the two cannot both hold. Ask in both orders. */
bool ct_clause_excludes(const ct_clause *one, const ct_clause *other);

/* Whether its fault can be made to happen in a given function: it starts no thread. NULL is
 * allowed. */
bool ct_crasher_can_be_placed(const ct_crasher *crasher);

bool ct_syscall_can_fail(long number);

#endif
