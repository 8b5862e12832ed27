/* The account of a run that goes with its reason. */
#ifndef CT_JUDGE_EXPLAIN_H
#define CT_JUDGE_EXPLAIN_H

#include "observation/observation.h"

/* Adds whole lines: the timeline, the backtraces and the end of the output. */
void ct_explain(ct_text *text, const ct_observation *seen);

enum { CT_EXPLAIN_FULLY = 1, CT_EXPLAIN_STDOUT = 2, CT_EXPLAIN_AS_GTEST = 4 };

/* For a death test: the end of stderr comes first, and how to debug last, with no line feed. */
void ct_explain_death_test(ct_text *text, const ct_observation *seen, unsigned style);

#endif
