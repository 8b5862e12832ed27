/* The command line that runs one case again. */
#ifndef CT_CLI_EXECUTE_REPLAY_H
#define CT_CLI_EXECUTE_REPLAY_H

#include "cli/options/options.h"

/* Adds printable text with no line feed, which a POSIX shell in the same folder reads back as the
 * same words. */
void ct_add_replay(ct_text *text, const ct_case *item, const ct_options *options);

#endif
