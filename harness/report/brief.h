/* Many cases, or a whole timeline, on one line. None of these adds a line feed. */
#ifndef CT_REPORT_BRIEF_H
#define CT_REPORT_BRIEF_H

#include "report/findings.h"

/* As a shell would write them: "{sigsegv,sigbus}/{sent,errno} sigfpe/advance". */
void ct_add_case_names(ct_text *text, const ct_entries *cases);

/* The steps from the crash on, without the middle of a long timeline. */
void ct_add_brief_timeline(ct_text *text, const ct_outcome *outcome);

#endif
