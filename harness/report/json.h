/* The report for programs. docs/command.md describes it. */
#ifndef CT_REPORT_JSON_H
#define CT_REPORT_JSON_H

#include "observation/machine.h"
#include "report/regions.h"
#include "report/report.h"

enum { CT_JSON_FORMAT = 1 };

const char *ct_json_write(ct_text *text, const ct_report *report);
const char *ct_json_write_list(ct_text *text, const ct_report *report);

const char *ct_json_write_machine(ct_text *text, const ct_machine *machine);
const char *ct_json_write_regions(ct_text *text, const ct_region_report *report);

#endif
