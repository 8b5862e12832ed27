/* The account of a run that goes with its reason. */
#ifndef CT_JUDGE_EXPLAIN_H
#define CT_JUDGE_EXPLAIN_H

#include "observation/observation.h"

/* Whether the event at this index is among the first and last few, which stand for a long run. */
bool ct_explain_shows_event(const ct_observation *seen, size_t index);

/* Adds whole lines: the timeline, the backtraces and the end of the output. */
void ct_explain(ct_text *text, const ct_observation *seen);

#endif
