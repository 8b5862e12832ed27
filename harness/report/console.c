#include "report/console.h"

#include "base/clock.h"
#include "report/audit.h"

enum { WIDEST_NAME_COLUMN = 40 };

typedef struct {
    const char *label;
    const char *colour;
} look;

static const look known_look = {"KNOWN", "36"};
static const look looks[] = {
    [CT_PASSED] = {"PASS ", "32"},
    [CT_FAILED] = {"FAIL ", "1;31"},
    [CT_SKIPPED] = {"SKIP ", "33"},
    [CT_ERRED] = {"ERROR", "1;35"},
};

void ct_console_add_coloured(ct_text *text, const char *words, const char *colour) {
    if (colour)
        ct_text_add(text, "\033[%sm%s\033[0m", colour, words);
    else
        ct_text_add(text, "%s", words);
}

void ct_console_add_label(ct_text *text, ct_ruling verdict, bool colour) {
    ct_console_add_coloured(text, looks[verdict].label, colour ? looks[verdict].colour : NULL);
}

static void add_name(ct_text *text, const ct_report *report, size_t index) {
    size_t width =
        report->longest_name < WIDEST_NAME_COLUMN ? report->longest_name : WIDEST_NAME_COLUMN;
    const char *name = report->entries[index].name;
    size_t length = strlen(name);
    ct_text_add_printable(text, name, length);
    ct_text_add(text, "%*s", (int)(width > length ? width - length : 0) + 2, "");
}

void ct_console_add_entry(ct_text *text, const ct_report *report, size_t index, bool colour) {
    const ct_outcome *outcome = &report->entries[index].outcome;
    ct_change change = ct_report_change(report, &report->entries[index]);
    const look *shown =
        change == CT_CHANGE_KNOWN ? &known_look : &looks[outcome->judgement.verdict];
    ct_console_add_coloured(text, shown->label, colour ? shown->colour : NULL);
    ct_text_add(text, " ");
    add_name(text, report, index);
    ct_report_add_reason(text, report, &report->entries[index]);
    ct_text_add(text, "\n");
    if (change != CT_CHANGE_KNOWN || report->verbose)
        ct_text_add_indented(text, "      ", outcome->detail.data, outcome->detail.size);
}

static void add_comparison(ct_text *text, const ct_report *report) {
    size_t counts[CT_CHANGE_COUNT] = {0};
    size_t shared = 0;
    for (size_t i = 0; i < report->count; i++) {
        counts[ct_report_change(report, &report->entries[i])]++;
        shared += report->entries[i].before != NULL;
    }
    ct_text_add(text, "against the baseline: %zu new failure%s", counts[CT_CHANGE_NEW],
                counts[CT_CHANGE_NEW] == 1 ? "" : "s");
    for (size_t change = 0; change < CT_CHANGE_COUNT; change++)
        if (counts[change] && ct_changes[change].counted)
            ct_text_add(text, ", %zu %s", counts[change], ct_changes[change].counted);
    if (report->count > shared)
        ct_text_add(text, "; %zu not in it", report->count - shared);
    if (report->baseline->cases.count > shared)
        ct_text_add(text, "; %zu of its cases not run", report->baseline->cases.count - shared);
    ct_text_add(text, "\n");
}

void ct_console_add_summary(ct_text *text, const ct_report *report, bool colour) {
    if (!report->lists_cases)
        ct_console_add_audit(text, report, colour);
    size_t counts[CT_VERDICT_COUNT];
    for (size_t verdict = 0; verdict < CT_VERDICT_COUNT; verdict++)
        counts[verdict] = ct_report_count(report, (ct_ruling)verdict);
    ct_text_add(text, "\n%zu case%s: ", report->count, report->count == 1 ? "" : "s");
    ct_report_add_counts(text, counts);
    ct_text_add(text, "%s", report->count ? "" : "this shard is empty");
    ct_text_add(text, " (%.2f s)\n", (double)report->nanoseconds / (double)CT_SECOND);
    if (report->baseline)
        add_comparison(text, report);
    if (report->nothing_checked)
        ct_text_add(text, "%s\n", report->nothing_checked);
}

const char *ct_console_write(ct_text *text, const ct_report *report) {
    for (size_t i = 0; report->lists_cases && i < report->count; i++)
        ct_console_add_entry(text, report, i, false);
    ct_console_add_summary(text, report, false);
    return NULL;
}

const char *ct_console_write_list(ct_text *text, const ct_report *report) {
    for (size_t i = 0; i < report->count; i++) {
        add_name(text, report, i);
        ct_text_add_printable(text, report->entries[i].summary, strlen(report->entries[i].summary));
        ct_text_add(text, "\n");
    }
    return NULL;
}
