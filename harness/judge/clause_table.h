/* The table of clauses: what each takes, what it needs, and when it holds. */
#ifndef CT_JUDGE_CLAUSE_TABLE_H
#define CT_JUDGE_CLAUSE_TABLE_H

#include "judge/judgement.h"

#include <crashtest/detail/abi.h>

typedef enum {
    CT_HOLDS,
    CT_BROKEN,     /* the text says what was expected and what was seen */
    CT_UNKNOWABLE, /* the text says what is missing */
    CT_UNJUDGED,   /* memory ran out */
} ct_truth;

typedef enum {
    CT_TAKES_NOTHING,
    CT_TAKES_FAULT_SIGNAL,
    CT_TAKES_SIGNAL,
    CT_TAKES_CODE,
    CT_TAKES_ADDRESS,
    CT_TAKES_NAME,
    CT_TAKES_FUNCTION,
    CT_TAKES_STATUS,
    CT_TAKES_PATTERN,
    CT_TAKES_MILLISECONDS,
    CT_TAKES_RECOVERY,
    CT_TAKES_RANGE,
    CT_TAKES_MILESTONE,
    CT_TAKES_CRASHER,
    CT_TAKES_CALL_AND_ERROR,
    CT_TAKES_FILE,
    CT_TAKES_SIGNAL_AND_POINT,
    CT_TAKES_MATCHER,
} ct_clause_value;

enum {
    CT_ABOUT_FAULT = 1, /* it is judged only if there was a fault */
    CT_ABOUT_END = 2,
    CT_ONE_VALUE = 4, /* given twice with different values, it contradicts itself */
    CT_NEEDS_INSTRUCTION = 8,
    CT_NEEDS_PLACES = 16,
    CT_NEEDS_MEMORY = 32, /* it cannot be judged for a process that cannot be read */
    CT_NEEDS_TRACER = 64,
    CT_ABOUT_RECOVERY = 128, /* so the fault is not the one that led to the end */
};

typedef struct {
    const char *name; /* as in C: "ct_signal" */
    ct_clause_value takes;
    unsigned traits;
    /* NULL for a setting. */
    ct_truth (*judge)(const ct_evidence *evidence, const ct_clause *clause, ct_text *why);
    const char *flag; /* of `run`, and the key of a suite; or NULL */
    const char *help;
} ct_clause_row;

/* Returns NULL for an unknown kind. */
const ct_clause_row *ct_clause_row_of(int kind);

/* The last clause of that kind, or NULL. */
const ct_clause *ct_clauses_find(ct_clauses clauses, int kind);

/* The union of their rows' traits. */
unsigned ct_clauses_traits(ct_clauses clauses);

static inline int ct_clause_number(const ct_clause *clause) {
    return (int)clause->first;
}

static inline const char *ct_clause_string(const ct_clause *clause) {
    return (const char *)clause->first;
}

/* Whether a ct_sanitizer clause is about this finding. */
bool ct_clause_expects_finding(const ct_clause *clause, const ct_finding *finding);

typedef struct crashtest_matcher ct_matcher;

/* The drop-in's, or NULL. With one, only the end and stderr count, and a handler may die
 * as it likes. */
const ct_matcher *ct_clauses_matcher(ct_clauses clauses);
bool ct_matcher_expects_finding(const ct_matcher *matcher, const ct_text *err,
                                const ct_finding *finding);

/* The rows' judges that have files of their own. */
ct_truth ct_judge_in_stack(const ct_evidence *evidence, const ct_clause *clause, ct_text *why);
ct_truth ct_judge_matcher(const ct_evidence *evidence, const ct_clause *clause, ct_text *why);

/* Whether one may be about the report that a sanitizer's handler makes of a signal. */
bool ct_clauses_expect_signal_report(ct_clauses clauses);

#endif
