/* The built-in cases. */
#ifndef CT_CHECKS_TABLE_H
#define CT_CHECKS_TABLE_H

#include "run/case.h"

/* Each adds its cases, and returns false when memory runs out. The first adds all, mode by mode. */
bool ct_cases_add_built_in(ct_cases *cases);
bool ct_cases_add_signal_checks(ct_cases *cases);
bool ct_cases_add_sigusr2(ct_cases *cases);
bool ct_cases_add_async(ct_cases *cases);
bool ct_cases_add_canaries(ct_cases *cases);
bool ct_cases_add_copies(ct_cases *cases);

#endif
