/* The report for people. */
#ifndef CT_REPORT_CONSOLE_H
#define CT_REPORT_CONSOLE_H

#include "report/report.h"

/* The parts, for showing each case as it ends. */
void ct_console_add_entry(ct_text *text, const ct_report *report, size_t index, bool colour);
void ct_console_add_summary(ct_text *text, const ct_report *report);

const char *ct_console_write(ct_text *text, const ct_report *report);
const char *ct_console_write_list(ct_text *text, const ct_report *report);

#endif
