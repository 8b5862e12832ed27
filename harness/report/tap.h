/* The Test Anything Protocol, version 13. */
#ifndef CT_REPORT_TAP_H
#define CT_REPORT_TAP_H

#include "report/report.h"

const char *ct_tap_write(ct_text *text, const ct_report *report);

#endif
