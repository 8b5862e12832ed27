#include "report/report.h"

size_t ct_report_count(const ct_report *report, ct_ruling verdict) {
    size_t count = 0;
    for (size_t i = 0; i < report->count; i++)
        count += report->entries[i].outcome.judgement.verdict == verdict;
    return count;
}

ct_change ct_report_change(const ct_report *report, const ct_entry *entry) {
    static const ct_baseline_case failed_before = {.verdict = CT_FAILED};
    if (entry->known_failure)
        return ct_change_since(&failed_before, &entry->outcome);
    if (!report->baseline)
        return CT_CHANGE_NONE;
    return entry->is_added ? CT_CHANGE_ADDED : ct_change_since(entry->before, &entry->outcome);
}

ct_standing ct_report_standing(const ct_report *report, const ct_entry *entry) {
    ct_ruling verdict = entry->outcome.judgement.verdict;
    ct_change change = ct_report_change(report, entry);
    if (change == CT_CHANGE_ADDED && (verdict == CT_FAILED || verdict == CT_ERRED))
        return CT_STANDS_KNOWN;
    if (ct_changes[change].fails_the_run || (verdict == CT_FAILED && change != CT_CHANGE_KNOWN))
        return CT_STANDS_FAILED;
    /* Each run counts, or a known failure would hide the errors among its repeats. */
    if (verdict == CT_ERRED || entry->outcome.counts.runs[CT_ERRED] > 0)
        return CT_STANDS_IN_ERROR;
    if (verdict == CT_FAILED)
        return CT_STANDS_KNOWN;
    return verdict == CT_PASSED ? CT_STANDS_PASSED : CT_STANDS_SKIPPED;
}

void ct_report_add_counts(ct_text *text, const size_t counts[CT_VERDICT_COUNT]) {
    static const char *const words[] = {[CT_PASSED] = "passed",
                                        [CT_FAILED] = "failed",
                                        [CT_SKIPPED] = "skipped",
                                        [CT_ERRED] = "in error"};
    const char *separator = "";
    for (size_t verdict = 0; verdict < CT_VERDICT_COUNT; verdict++) {
        if (counts[verdict]) {
            ct_text_add(text, "%s%zu %s", separator, counts[verdict], words[verdict]);
            separator = ", ";
        }
    }
}

void ct_report_add_runs(ct_text *text, const ct_outcome *outcome) {
    ct_text_add(text, " [%zu runs: ", ct_outcome_runs(outcome));
    ct_report_add_counts(text, outcome->counts.runs);
    ct_text_add(text, "]");
}

/* A reason may quote a user's pattern or a file's name, which must not begin a line of its own. */
static void add_on_one_line(ct_text *text, const char *words) {
    for (size_t size; *words; words += size + (words[size] != '\0')) {
        size = strcspn(words, "\n");
        ct_text_add_printable(text, words, size);
        ct_text_add(text, "%s", words[size] && words[size + 1] ? "\\n" : "");
    }
}

void ct_report_add_advised(ct_text *text, const ct_entry *entry) {
    const ct_judgement *judgement = &entry->outcome.judgement;
    ct_text_add(text, "%s", ct_text_string(&judgement->reason));
    if (judgement->cause)
        ct_text_add(text, ". %s", ct_causes[judgement->cause].remedy);
}

void ct_report_add_reason(ct_text *text, const ct_report *report, const ct_entry *entry) {
    const ct_outcome *outcome = &entry->outcome;
    ct_change change = ct_report_change(report, entry);
    ct_text reason = {0};
    ct_report_add_advised(&reason, entry);
    add_on_one_line(text, ct_text_string(&reason));
    ct_text_free(&reason);
    if (ct_outcome_runs(outcome) > 1)
        ct_report_add_runs(text, outcome);
    if (entry->known_failure) {
        ct_text_add(text, change == CT_CHANGE_MENDED ? " [mended, so drop its known-failure: "
                                                     : " [known failure: ");
        add_on_one_line(text, entry->known_failure);
        ct_text_add(text, "]");
    } else if (ct_changes[change].remark) {
        ct_text_add(text, " [%s]", ct_changes[change].remark);
    }
}

void ct_report_add_account(ct_text *text, const ct_report *report, const ct_entry *entry) {
    ct_report_add_reason(text, report, entry);
    ct_text_add(text, "\n");
    ct_text_add_indented(text, "", entry->outcome.detail.data, entry->outcome.detail.size);
}

int ct_report_exit_status(const ct_report *report) {
    size_t counts[CT_STANDS_IN_ERROR + 1] = {0};
    for (size_t i = 0; i < report->count; i++)
        counts[ct_report_standing(report, &report->entries[i])]++;
    if (counts[CT_STANDS_FAILED])
        return CT_EXIT_FAIL;
    if (counts[CT_STANDS_IN_ERROR])
        return CT_EXIT_ERROR;
    if (report->nothing_checked)
        return CT_EXIT_SKIP;
    /* Only a shard can be empty, and its run's cases are all in the other shards. */
    return report->count && counts[CT_STANDS_SKIPPED] == report->count ? CT_EXIT_SKIP
                                                                       : CT_EXIT_PASS;
}
