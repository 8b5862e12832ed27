/* The table of the formats that results are written in. */
#ifndef CT_REPORT_FORMATS_H
#define CT_REPORT_FORMATS_H

#include "observation/machine.h"
#include "report/regions.h"
#include "report/report.h"

/* Adds the whole report to `text`. Returns NULL, or why it could not. */
typedef const char *(*ct_report_writer)(ct_text *text, const ct_report *report);

typedef struct {
    const char *name;
    ct_report_writer write;
    ct_report_writer write_list; /* only the names and summaries; this and the rest may be NULL */
    const char *(*write_machine)(ct_text *text, const ct_machine *machine);
    const char *(*write_regions)(ct_text *text, const ct_region_report *report);
} ct_format;

/* The first is the console's. */
extern const ct_format ct_formats[];
extern const size_t ct_format_count;

#endif
