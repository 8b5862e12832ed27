/* The report for people. */
#ifndef CT_REPORT_CONSOLE_H
#define CT_REPORT_CONSOLE_H

#include "report/report.h"

/* `colour` is the number of an escape code, or NULL. */
void ct_console_add_coloured(ct_text *text, const char *words, const char *colour);
void ct_console_add_label(ct_text *text, ct_ruling verdict, bool colour);

/* The parts, for showing each case as it ends. The summary of an audit that lists no cases begins
 * with its findings. */
void ct_console_add_entry(ct_text *text, const ct_report *report, size_t index, bool colour);
void ct_console_add_summary(ct_text *text, const ct_report *report, bool colour);

const char *ct_console_write(ct_text *text, const ct_report *report);
const char *ct_console_write_list(ct_text *text, const ct_report *report);

#endif
