/* The failures of an audit, gathered by cause. (A ct_finding is something else: a sanitizer's.) */
#ifndef CT_REPORT_FINDINGS_H
#define CT_REPORT_FINDINGS_H

#include "report/report.h"

typedef CT_ARRAY(const ct_entry *) ct_entries;

typedef struct {
    ct_cause cause;
    ct_cause_row row; /* with no cause: the check's name and summary, and no remedy */
    ct_entries cases;
    const ct_entry *example; /* the case that shows it best */
    bool is_known;           /* the baseline has all its cases as failures */
} ct_audit_finding;

typedef CT_ARRAY(ct_audit_finding) ct_audit_findings;

/* Worst first, and the known ones last. Returns false when memory runs out; free them anyway. */
bool ct_gather_findings(const ct_report *report, ct_audit_findings *findings);
void ct_audit_findings_free(ct_audit_findings *findings);

/* Returns false when memory runs out. */
bool ct_entries_add(ct_entries *entries, const ct_entry *entry);

/* What follows MODE/ in a built-in case's name. */
const char *ct_entry_check(const ct_entry *entry);

#endif
