/* Reads a JSON report as a baseline. */
#ifndef CT_REPORT_BASELINE_JSON_H
#define CT_REPORT_BASELINE_JSON_H

#include "report/baseline.h"

#include <stdio.h>

/* Returns false with the cause in `why`. Free the baseline either way. jansson is unloaded again
 * when it returns, so that it does not slow the forks that follow. */
bool ct_baseline_parse(ct_baseline *baseline, FILE *file, ct_text *why);

#endif
