/* crashtest markers FILE... */
#ifndef CT_CLI_MARKERS_H
#define CT_CLI_MARKERS_H

#include "cli/options/options.h"

/* Returns the command's exit status. The format must have a writer of regions. */
int ct_list_markers(const ct_options *options);

#endif
