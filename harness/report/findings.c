#include "report/findings.h"

#include "inspect/signals.h"

bool ct_entries_add(ct_entries *entries, const ct_entry *entry) {
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    const ct_entry **added = CT_PUSH(entries);
    if (added)
        *added = entry;
    return added != NULL;
}

const char *ct_entry_check(const ct_entry *entry) {
    return strchr(entry->name, '/') + 1;
}

static ct_cause cause_of(const ct_report *report, const ct_entry *entry) {
    const ct_judgement *judgement = &entry->outcome.judgement;
    for (size_t i = 0; judgement->wider && i < report->count; i++)
        if (report->entries[i].signo == entry->signo &&
            report->entries[i].outcome.judgement.cause == judgement->wider)
            return judgement->wider;
    return judgement->cause;
}

static ct_audit_finding *finding_for(ct_audit_findings *findings, ct_cause cause,
                                     const ct_entry *entry) {
    const char *name = ct_is_fault_signal(entry->signo) ? ct_entry_check(entry) : entry->name;
    CT_EACH (finding, findings)
        if (finding->cause == cause && (cause || strcmp(finding->row.id, name) == 0))
            return finding;
    const ct_cause_row unnamed = {name, CT_RANK_DEFECT, entry->summary, NULL};
    ct_audit_finding *added = CT_PUSH(findings);
    if (added)
        *added = (ct_audit_finding){cause, cause ? ct_causes[cause] : unnamed, .example = entry};
    return added;
}

/* First what fails the run. Then what has the cause as its own, has a sweep's table to show, and
 * is sure to fail when it is replayed. */
static int merit(const ct_report *report, const ct_entry *entry, ct_cause cause) {
    const ct_outcome *outcome = &entry->outcome;
    return 16 * (ct_report_standing(report, entry) == CT_STANDS_FAILED) +
           8 * (ct_report_change(report, entry) != CT_CHANGE_KNOWN) +
           4 * (outcome->judgement.cause == cause) + 2 * (outcome->counts.encodings_wrong > 0) +
           (outcome->counts.runs[CT_FAILED] == ct_outcome_runs(outcome));
}

static int worse_first(const void *first, const void *second) {
    const ct_audit_finding *one = first;
    const ct_audit_finding *other = second;
    if (one->is_known != other->is_known)
        return one->is_known - other->is_known;
    if (one->row.rank != other->row.rank)
        return (int)one->row.rank - (int)other->row.rank;
    if (one->cause != other->cause)
        return (int)(one->cause ?: CT_CAUSE_COUNT) - (int)(other->cause ?: CT_CAUSE_COUNT);
    return (int)(one->example - other->example);
}

bool ct_gather_findings(const ct_report *report, ct_audit_findings *findings) {
    for (const ct_entry *entry = report->entries; entry < report->entries + report->count;
         entry++) {
        if (entry->outcome.judgement.verdict != CT_FAILED)
            continue;
        ct_cause cause = cause_of(report, entry);
        ct_audit_finding *finding = finding_for(findings, cause, entry);
        if (!finding || !ct_entries_add(&finding->cases, entry))
            return false;
        if (merit(report, entry, cause) > merit(report, finding->example, cause))
            finding->example = entry;
        finding->is_known = ct_report_change(report, finding->example) == CT_CHANGE_KNOWN;
    }
    if (findings->count > 1)
        qsort(findings->items, findings->count, sizeof *findings->items, worse_first);
    return true;
}

void ct_audit_findings_free(ct_audit_findings *findings) {
    CT_EACH (finding, findings)
        free((void *)finding->cases.items);
    free(findings->items);
}
