/* The file that --baseline names. */
#ifndef CT_CLI_BASELINE_H
#define CT_CLI_BASELINE_H

#include "cli/options.h"

/* Complains and returns false if the file cannot be used. Free the baseline either way. */
bool ct_baseline_load(ct_baseline *baseline, const ct_options *options);

#endif
