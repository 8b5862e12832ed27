/* Choosing cases by --mode, --filter, --skip and --shard. */
#ifndef CT_CLI_OPTIONS_SELECT_H
#define CT_CLI_OPTIONS_SELECT_H

#include "cli/options/options.h"

/* Keeps only the chosen cases. If a mode is unknown, or a filter matches nothing, or nothing is
 * left, it complains and returns false. */
bool ct_select_cases(ct_cases *cases, const ct_options *options);

/* Adds " MODE" for each mode that the cases have. */
void ct_add_mode_names(ct_text *text, const ct_cases *cases);

#endif
