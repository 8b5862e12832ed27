/* The report of `crashtest markers`. docs/markers.md describes it. */
#ifndef CT_REPORT_REGIONS_H
#define CT_REPORT_REGIONS_H

#include "markers/marked_file.h"

typedef struct {
    CT_ARRAY(ct_marked_file) files;
    bool verbose; /* so the files' contents are still there */
} ct_region_report;

/* Adds the region's lines or its disassembly, printable, with each line after `indent`. Like the
 * next, it returns NULL, or why it could not. */
const char *ct_region_add_listing(ct_text *text, const char *indent, const ct_marked_file *file,
                                  const ct_region *region);

const char *ct_console_write_regions(ct_text *text, const ct_region_report *report);

#endif
