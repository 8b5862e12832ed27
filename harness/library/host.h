/* What the host's own state has to do with a verdict. */
#ifndef CT_LIBRARY_HOST_H
#define CT_LIBRARY_HOST_H

#include "observe/observe.h"

/* A child inherits what its host has leaked, and loses what only the host's other threads point
 * at. If a child with an empty body leaks as much, this drops the finding. */
void ct_discount_inherited_leaks(const ct_plan *plan, ct_observation *seen);

/* Says so, if the host has a handler of its own for the signal. */
void ct_mention_dropped_handler(ct_observation *seen, int signo, ct_text *reason);

#endif
