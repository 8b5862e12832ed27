#include "report/report.h"

#include "report/console.h"
#include "report/json.h"

const ct_format ct_formats[] = {
    {"console", ct_console_write, ct_console_write_list},
    {"json", ct_json_write, ct_json_write_list},
};
const size_t ct_format_count = CT_COUNT(ct_formats);

size_t ct_report_count(const ct_report *report, ct_verdict verdict) {
    size_t count = 0;
    for (size_t i = 0; i < report->count; i++)
        count += report->entries[i].outcome.judgement.verdict == verdict;
    return count;
}

int ct_report_exit_status(const ct_report *report) {
    if (ct_report_count(report, CT_FAIL))
        return CT_EXIT_FAIL;
    if (ct_report_count(report, CT_ERROR))
        return CT_EXIT_ERROR;
    return ct_report_count(report, CT_PASS) ? CT_EXIT_PASS : CT_EXIT_SKIP;
}
