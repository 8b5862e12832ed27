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

ct_change ct_report_change(const ct_report *report, const ct_entry *entry) {
    static const ct_baseline_case failed_before = {.verdict = CT_FAIL};
    if (entry->known_failure)
        return ct_change_since(&failed_before, &entry->outcome);
    if (!report->baseline)
        return CT_CHANGE_NONE;
    return ct_change_since(ct_baseline_find(report->baseline, entry->name), &entry->outcome);
}

static bool fails_the_run(const ct_report *report, const ct_entry *entry) {
    if (!report->baseline && !entry->known_failure)
        return entry->outcome.judgement.verdict == CT_FAIL;
    return ct_changes[ct_report_change(report, entry)].fails_the_run;
}

int ct_report_exit_status(const ct_report *report) {
    bool has_error = false;
    for (size_t i = 0; i < report->count; i++) {
        if (fails_the_run(report, &report->entries[i]))
            return CT_EXIT_FAIL;
        /* Each run counts, or a known failure would hide the errors among its repeats. */
        has_error |= report->entries[i].outcome.counts.runs[CT_ERROR] > 0;
    }
    if (has_error || ct_report_count(report, CT_ERROR))
        return CT_EXIT_ERROR;
    return ct_report_count(report, CT_SKIP) == report->count ? CT_EXIT_SKIP : CT_EXIT_PASS;
}
