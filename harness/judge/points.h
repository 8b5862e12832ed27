/* The words for the points at which a signal made a body fail. */
#ifndef CT_JUDGE_POINTS_H
#define CT_JUDGE_POINTS_H

#include "observation/observation.h"
#include "observation/point.h"

/* Adds the failed points, grouped by source line: "push (queue.c:12), 3 points from 41; ...". A
 * point in code with no lines counts for its caller. `listing` is the run that listed them. */
void ct_describe_failed_points(ct_text *text, ct_observation *listing, ct_points *points);

#endif
