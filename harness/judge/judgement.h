/* A verdict and its reason. Everything in this folder is pure: it reads an observation and writes
 * text. */
#ifndef CT_JUDGE_JUDGEMENT_H
#define CT_JUDGE_JUDGEMENT_H

#include "base/text.h"
#include "judge/causes.h"
#include "observation/observation.h"

#include <crashtest/crashtest.h>

/* The public ct_verdict is this without the first. Its zero is a pass, and ours must not be. */
typedef enum { CT_UNDECIDED, CT_PASSED, CT_FAILED, CT_SKIPPED, CT_ERRED } ct_ruling;

enum { CT_VERDICT_COUNT = CT_ERRED + 1 };

typedef struct {
    ct_ruling verdict;
    ct_text reason; /* one line, without the cause's remedy */
    ct_cause cause; /* of a failure */
    ct_cause wider; /* explains it instead, if another case of its signal has this cause */
} ct_judgement;

typedef struct {
    const ct_clause *items;
    size_t count;
} ct_clauses;

/* What a judge is given. */
typedef struct {
    const ct_observation *seen;
    ct_clauses clauses;
    const ct_fault *fault; /* the one that the case is about; NULL only if none was promised */
    const void *measured;  /* whatever else the check has found out */
} ct_evidence;

typedef void ct_judge(const ct_evidence *evidence, ct_judgement *judgement);

/* In the reason for a pass: an audit shows what follows it. */
#define CT_WARNING "; warning: "

/* Sets the verdict and starts the reason afresh. Returns the reason, for more to be added. */
ct_text *ct_decide(ct_judgement *judgement, ct_ruling verdict, const char *format, ...)
    CT_PRINTF(3);

/* The same, for a failure with a cause. */
ct_text *ct_fail(ct_judgement *judgement, ct_cause cause, const char *format, ...) CT_PRINTF(3);

/* Blames a failure on what is special about its case, and keeps its cause as the wider one. A hang
 * with the heap locked is that lock's doing only if the handler does not hang anyway. */
void ct_narrow_cause(ct_judgement *judgement, ct_cause narrower);

/* Makes it an error if nothing has decided it, or if memory ran out for its reason. */
void ct_judgement_seal(ct_judgement *judgement);

/* "pass", "fail", "skip" or "error". */
const char *ct_verdict_name(ct_ruling verdict);

/* Whether `one` should stand for a case that was run several times and also gave `other`. */
bool ct_verdict_is_worse(ct_ruling one, ct_ruling other);

#endif
