/* A verdict and its reason. Everything in this folder is pure: it reads an observation and writes
 * text. */
#ifndef CT_JUDGE_JUDGEMENT_H
#define CT_JUDGE_JUDGEMENT_H

#include "base/text.h"

#include <crashtest/crashtest.h>

enum { CT_VERDICT_COUNT = CT_ERROR + 1 };

typedef struct {
    ct_verdict verdict;
    ct_text reason; /* one line */
} ct_judgement;

/* Sets the verdict and starts the reason afresh. Returns the reason, for more to be added. */
ct_text *ct_decide(ct_judgement *judgement, ct_verdict verdict, const char *format, ...)
    CT_PRINTF(3);

/* "pass", "fail", "skip" or "error". */
const char *ct_verdict_name(ct_verdict verdict);

/* Whether `one` should stand for a case that was run several times and also gave `other`. */
bool ct_verdict_is_worse(ct_verdict one, ct_verdict other);

#endif
