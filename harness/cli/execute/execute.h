/* Running or listing the chosen cases. Each returns the command's exit status. */
#ifndef CT_CLI_EXECUTE_EXECUTE_H
#define CT_CLI_EXECUTE_EXECUTE_H

#include "cli/options/options.h"

int ct_execute_cases(const ct_cases *cases, const ct_options *options);
int ct_list_cases(const ct_cases *cases, const ct_options *options);

#endif
