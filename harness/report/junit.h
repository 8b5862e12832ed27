/* JUnit's XML, as CI systems read it. */
#ifndef CT_REPORT_JUNIT_H
#define CT_REPORT_JUNIT_H

#include "report/report.h"

const char *ct_junit_write(ct_text *text, const ct_report *report);

#endif
