/* --baseline: opening the file, and finding each case in it. */
#ifndef CT_CLI_EXECUTE_BASELINE_H
#define CT_CLI_EXECUTE_BASELINE_H

#include "cli/options/options.h"

/* Complains and returns false if it cannot be used. Free the baseline either way. */
bool ct_baseline_load(ct_baseline *baseline, const ct_options *options);

/* Tells each entry what the report's baseline had for it. Complains if memory runs out. */
bool ct_baseline_match(ct_report *report, const ct_options *options);

/* How a report names a suite file: from our folder if it lies within. The caller frees it. */
char *ct_suite_path_to_record(const char *path);

#endif
