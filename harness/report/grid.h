/* An audit's verdicts, as a grid of checks by signals. */
#ifndef CT_REPORT_GRID_H
#define CT_REPORT_GRID_H

#include "report/findings.h"

/* A failure shows as the number of its finding. Checks that fared alike share a row, and a mode
 * that is not a fault signal's gets a line of counts. */
void ct_add_grid(ct_text *text, const ct_report *report, const ct_audit_findings *findings);

#endif
