/* The console of an audit that is too long to list: a grid, the findings, and then the errors,
 * the skips and the changes since the baseline. */
#ifndef CT_REPORT_AUDIT_H
#define CT_REPORT_AUDIT_H

#include "report/report.h"

void ct_console_add_audit(ct_text *text, const ct_report *report, bool colour);

#endif
