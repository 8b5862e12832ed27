#include "report/audit.h"

#include "inspect/signals.h"
#include "report/brief.h"
#include "report/console.h"
#include "report/grid.h"

#include <ctype.h>

#define INDENT "    "

enum { LONGEST_REASON = 240, LONGEST_SKIP_LINE = 115, LINES_OF_AN_ERROR = 8 };

/* More findings than this go without blank lines between them. */
enum { MOST_SPACED = 7 };

typedef struct {
    ct_text *text;
    const ct_report *report;
    bool colour;
} page;

/* One line, cut between words. The replay has the rest. */
static void add_clipped(ct_text *text, const char *words) {
    size_t size = strcspn(words, "\n");
    if (size > LONGEST_REASON) {
        const char *space = memrchr(words, ' ', LONGEST_REASON);
        size = space ? (size_t)(space - words) : LONGEST_REASON;
    }
    ct_text_add_printable(text, words, size);
    ct_text_add(text, "%s", words[size] ? " ..." : "");
}

/* Only if the cases were repeated, and their runs did not all agree. */
static void add_runs(ct_text *text, const ct_entries *cases) {
    ct_outcome total = {0};
    CT_EACH (entry, cases)
        for (size_t verdict = 0; verdict < CT_VERDICT_COUNT; verdict++)
            total.counts.runs[verdict] += (*entry)->outcome.counts.runs[verdict];
    if (total.counts.runs[cases->items[0]->outcome.judgement.verdict] < ct_outcome_runs(&total))
        ct_report_add_runs(text, &total);
}

static ct_entries with_change(const page *self, const ct_entries *cases, ct_change change) {
    ct_entries chosen = {0};
    CT_EACH (entry, cases)
        if (ct_report_change(self->report, *entry) == change && !ct_entries_add(&chosen, *entry))
            self->text->failed = true;
    return chosen;
}

/* The cases of each kind of change since the baseline, with the remark on that change. */
static void add_cases(const page *self, const ct_entries *cases) {
    const char *separator = "";
    for (size_t change = CT_CHANGE_COUNT; change-- > 0;) {
        ct_entries chosen = with_change(self, cases, (ct_change)change);
        if (chosen.count) {
            ct_text_add(self->text, "%s", separator);
            ct_add_case_names(self->text, &chosen);
            add_runs(self->text, &chosen);
            if (ct_changes[change].remark)
                ct_text_add(self->text, " [%s]", ct_changes[change].remark);
            separator = "; ";
        }
        free((void *)chosen.items);
    }
    ct_text_add(self->text, "\n");
}

static void add_field(ct_text *text, const char *name, const char *value) {
    if (!value || !*value)
        return;
    ct_text_add(text, INDENT "%s: ", name);
    ct_text_add_printable(text, value, strlen(value));
    ct_text_add(text, "\n");
}

static void add_example(ct_text *text, const ct_audit_finding *finding) {
    const ct_outcome *outcome = &finding->example->outcome;
    ct_text_add(text, INDENT "%s: ", finding->cases.count > 1 ? finding->example->name : "seen");
    add_clipped(text, ct_text_string(&outcome->judgement.reason));
    ct_text_add(text, "\n");
    /* A sweep's table of encodings says more than the timeline of one of its children. */
    if (outcome->counts.encodings_wrong) {
        add_field(text, "remedy", finding->row.remedy);
        ct_text_add_indented(text, INDENT, outcome->detail.data, outcome->detail.size);
        return;
    }
    ct_text timeline = {0};
    ct_add_brief_timeline(&timeline, outcome);
    add_field(text, "timeline", timeline.data);
    ct_text_free(&timeline);
    add_field(text, "remedy", finding->row.remedy);
    add_field(text, "replay", finding->example->replay.data);
}

static void add_finding(const page *self, const ct_audit_finding *finding, size_t number) {
    const char *colour = finding->row.rank == CT_RANK_DEFECT && !finding->is_known ? "1;31" : "1";
    ct_text heading = {0};
    ct_text_add(&heading, "#%-2zu %s: %s%s", number, ct_rank_name(finding->row.rank),
                finding->cause ? "" : "Not so: ", finding->row.title);
    ct_console_add_coloured(self->text, ct_text_string(&heading), self->colour ? colour : NULL);
    ct_text_free(&heading);
    ct_text_add(self->text, ": ");
    add_cases(self, &finding->cases);
    if (!finding->is_known)
        add_example(self->text, finding);
}

/* The first name in a reason, such as a signal's or a sanitizer's; or "". */
static ct_name name_in(const char *reason) {
    ct_name name = {""};
    const char *at = reason;
    while ((at = strchr(at, ' ')) && !isupper((unsigned char)*++at))
        continue;
    for (size_t i = 0; at && isalnum((unsigned char)at[i]) && i + 1 < sizeof name.text; i++)
        name.text[i] = at[i];
    return name;
}

/* The reason without its addresses, and with `names` in place of that name. */
static void add_general_reason(ct_text *text, const char *reason, const char *names) {
    const ct_name own = name_in(reason);
    size_t size = strlen(own.text);
    for (const char *at = reason; *at;) {
        if (size && at > reason && at[-1] == ' ' && strncmp(at, own.text, size) == 0 &&
            !isalnum((unsigned char)at[size])) {
            ct_text_add(text, "%s", names);
            at += size;
        } else if (strncmp(at, " 0x", 3) == 0) {
            ct_text_add(text, " 0x...");
            at += 3 + strspn(at + 3, "0123456789abcdef");
        } else {
            ct_text_append(text, at++, 1);
        }
    }
}

/* Reasons that differ only in that name and in addresses are one. */
typedef struct {
    ct_text key;
    ct_text names;
    ct_entries cases;
} shared_reason;

typedef CT_ARRAY(shared_reason) shared_reasons;

static bool share_reason(shared_reasons *reasons, const ct_entry *entry) {
    const char *reason = ct_text_string(&entry->outcome.judgement.reason);
    ct_text key = {0};
    add_general_reason(&key, reason, "\n");
    shared_reason *found = NULL;
    CT_EACH (each, reasons)
        found = strcmp(ct_text_string(&each->key), ct_text_string(&key)) == 0 ? each : found;
    if (!found && (found = CT_PUSH(reasons)))
        found->key = key;
    else
        ct_text_free(&key);
    const ct_name name = name_in(reason);
    if (found && !strstr(ct_text_string(&found->names), name.text))
        ct_text_add(&found->names, "%s%s", found->names.size ? ", " : "", name.text);
    return found && ct_entries_add(&found->cases, entry);
}

/* The end of it holds the child's last output, which mostly says what went wrong. */
static void add_end_of_detail(ct_text *text, const ct_text *detail) {
    size_t start = detail->size;
    for (size_t lines = 0; start > 0; start--)
        if (detail->data[start - 1] == '\n' && lines++ == LINES_OF_AN_ERROR)
            break;
    if (start)
        ct_text_add(text, INDENT "...\n");
    ct_text_add_indented(text, INDENT, ct_text_string(detail) + start, detail->size - start);
}

static void add_shared_reason(const page *self, const shared_reason *shared, bool is_first) {
    ct_text *text = self->text;
    const ct_entry *first = shared->cases.items[0];
    bool is_error = first->outcome.judgement.verdict == CT_ERRED;
    ct_text words = {0};
    add_general_reason(&words, ct_text_string(&first->outcome.judgement.reason),
                       ct_text_string(&shared->names));
    ct_console_add_label(text, first->outcome.judgement.verdict, self->colour);
    size_t start = text->size;
    ct_text_add(text, "%3zu  ", shared->cases.count);
    add_clipped(text, ct_text_string(&words));
    add_runs(text, &shared->cases);
    ct_text_truncate(&words, 0);
    ct_add_case_names(&words, &shared->cases);
    if (text->size - start + words.size <= LONGEST_SKIP_LINE)
        ct_text_add(text, " (%s)", ct_text_string(&words));
    ct_text_add(text, "\n");
    ct_text_free(&words);
    if (is_error && is_first)
        add_end_of_detail(text, &first->outcome.detail);
    if (is_error)
        add_field(text, "replay", first->replay.data);
}

/* A page that would be too long gives some of its reasons for skips two to a line. */
static size_t lines_too_many(const ct_text *text, size_t more) {
    enum { MOST_LINES = 100, LINES_OF_THE_TOTALS = 2 };
    size_t lines = more + LINES_OF_THE_TOTALS;
    for (size_t i = 0; i < text->size; i++)
        lines += text->data[i] == '\n';
    return lines > MOST_LINES ? lines - MOST_LINES : 0;
}

static void add_by_reason(const page *self, const ct_entries *all, ct_ruling verdict) {
    shared_reasons reasons = {0};
    CT_EACH (entry, all)
        if ((*entry)->outcome.judgement.verdict == verdict && !share_reason(&reasons, *entry))
            self->text->failed = true;
    ct_text_add(self->text, "%s", reasons.count ? "\n" : "");
    size_t pairs = verdict == CT_SKIPPED ? lines_too_many(self->text, reasons.count) : 0;
    CT_EACH (shared, &reasons) {
        size_t from_end = (size_t)(reasons.items + reasons.count - shared);
        if (shared > reasons.items && from_end % 2 && from_end < 2 * pairs) {
            ct_text_truncate(self->text, self->text->size - 1);
            ct_text_add(self->text, "; ");
        }
        if (shared->cases.count)
            add_shared_reason(self, shared, shared == reasons.items);
        ct_text_free(&shared->key);
        ct_text_free(&shared->names);
        free((void *)shared->cases.items);
    }
    free(reasons.items);
}

static void add_warnings(ct_text *text, const ct_entries *all) {
    CT_EACH (entry, all) {
        const ct_judgement *judgement = &(*entry)->outcome.judgement;
        const char *warning = strstr(ct_text_string(&judgement->reason), CT_WARNING);
        if (!warning || judgement->verdict != CT_PASSED)
            continue;
        ct_text_add(text, "warning: %s: ", (*entry)->name);
        add_clipped(text, warning + strlen(CT_WARNING));
        ct_text_add(text, "\n");
    }
}

/* A failure's change is shown with its finding. */
static void add_changes(const page *self, const ct_entries *all) {
    const char *gap = "\n";
    for (size_t change = 0; change < CT_CHANGE_COUNT; change++) {
        ct_entries chosen = with_change(self, all, (ct_change)change);
        if (chosen.count && ct_changes[change].remark) {
            ct_text_add(self->text, "%s", gap);
            add_cases(self, &chosen);
            gap = "";
        }
        free((void *)chosen.items);
    }
}

void ct_console_add_audit(ct_text *text, const ct_report *report, bool colour) {
    const page self = {text, report, colour};
    ct_audit_findings findings = {0};
    ct_entries others = {0};
    bool is_whole = ct_gather_findings(report, &findings);
    for (size_t i = 0; i < report->count; i++)
        if (report->entries[i].outcome.judgement.verdict != CT_FAILED)
            is_whole &= ct_entries_add(&others, &report->entries[i]);
    text->failed |= !is_whole;
    ct_add_grid(text, report, &findings);
    for (size_t i = 0; is_whole && i < findings.count; i++) {
        bool is_spaced =
            i == 0 || (findings.count <= MOST_SPACED && !findings.items[i - 1].is_known);
        ct_text_add(text, "%s", is_spaced ? "\n" : "");
        add_finding(&self, &findings.items[i], i + 1);
    }
    add_warnings(text, &others);
    add_by_reason(&self, &others, CT_ERRED);
    add_by_reason(&self, &others, CT_SKIPPED);
    add_changes(&self, &others);
    ct_audit_findings_free(&findings);
    free((void *)others.items);
}
