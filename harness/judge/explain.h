/* The account of a run that goes with its reason. */
#ifndef CT_JUDGE_EXPLAIN_H
#define CT_JUDGE_EXPLAIN_H

#include "observation/observation.h"

/* Adds whole lines: the timeline, the backtraces and the end of the output. */
void ct_explain(ct_text *text, const ct_observation *seen);

#endif
