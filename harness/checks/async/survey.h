/* Which signals other than faults a subject handles, and how. */
#ifndef CT_CHECKS_ASYNC_SURVEY_H
#define CT_CHECKS_ASYNC_SURVEY_H

#include "judge/async.h"
#include "run/case.h"

/* Runs the subject until it is ready. The outcome is a pass if `handlers` was filled in. */
void ct_survey_async(ct_trial trial, ct_async_handlers *handlers, ct_outcome *outcome);

#endif
