/* Explains the wrong results of a sweep: what they have in common, and where they lie. */
#ifndef CT_CHECKS_SIGNALS_X86_64_CAUSES_H
#define CT_CHECKS_SIGNALS_X86_64_CAUSES_H

#include "checks/signals/x86_64/sweep.h"

bool ct_divide_is_wrong(const ct_divide_result *result);

/* Adds whole lines: one group for each cause, with an example, and then a grid by ModRM. */
void ct_explain_sweep(ct_text *text, const ct_sweep *sweep);

#endif
