/* The commands. One table defines each; choosing one and the help come from it. */
#ifndef CT_CLI_COMMANDS_H
#define CT_CLI_COMMANDS_H

#include "cli/options.h"

/* Runs the one that the options name, and returns the exit status. */
int ct_commands_run(ct_cases *built_in, ct_options *options);

/* Adds two lines for each command. */
void ct_commands_add_help(ct_text *text);

#endif
