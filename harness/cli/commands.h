/* The commands. One table defines each; choosing one and the help come from it. */
#ifndef CT_CLI_COMMANDS_H
#define CT_CLI_COMMANDS_H

#include "cli/options/options.h"

/* Runs the one that the options name, and returns the exit status. */
int ct_commands_run(ct_cases *built_in, ct_options *options);

/* The first has an empty name. */
ct_usage ct_command_usage(size_t index);

extern const ct_usage ct_exit_statuses[];
extern const size_t ct_exit_status_count;

#endif
