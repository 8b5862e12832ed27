/* Suite files: scenarios in YAML. docs/programs.md describes the format. */
#ifndef CT_CLI_SUITE_SUITE_H
#define CT_CLI_SUITE_SUITE_H

#include "cli/suite/reader.h"

enum { CT_SUITE_FORMAT = 1 };

/* Adds a case for each scenario and crash. The options apply to them all.
 * Returns false with the file, the line and the cause in `why`. */
bool ct_suites_load(ct_suites *suites, const char *path, const ct_options *options, ct_cases *cases,
                    ct_text *why);

/* The same, for a file's bytes. */
bool ct_suites_read(ct_suites *suites, const char *path, const ct_text *bytes,
                    const ct_options *options, ct_cases *cases, ct_text *why);

void ct_suites_free(ct_suites *suites);

#endif
