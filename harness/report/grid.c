#include "report/grid.h"

#include "inspect/signals.h"

enum { CELL_WIDTH = 6, LINE_WIDTH = 120 };

/* A failure's cell is the number of its finding. */
enum { ABSENT = 0, SKIPPED = -1, PASSED = -2, ERRED = -3 };

typedef struct {
    const char *label; /* NULL once it is shown */
    int cells[CT_FAULT_SIGNAL_COUNT];
} row;

typedef struct {
    int signals[CT_FAULT_SIGNAL_COUNT];
    size_t columns;
    CT_ARRAY(row) rows;
} grid;

static int cell_of(const ct_entry *entry, const ct_audit_findings *findings) {
    CT_EACH (finding, findings)
        CT_EACH (each, &finding->cases)
            if (*each == entry)
                return (int)(finding - findings->items) + 1;
    ct_ruling verdict = entry->outcome.judgement.verdict;
    if (verdict == CT_SKIPPED)
        return SKIPPED;
    return verdict == CT_PASSED ? PASSED : ERRED;
}

static row *row_for(grid *self, const char *label) {
    CT_EACH (each, &self->rows)
        if (strcmp(each->label, label) == 0)
            return each;
    row *added = CT_PUSH(&self->rows);
    if (added)
        added->label = label;
    return added;
}

/* The crashers share a row. So that it can show a failure, it takes the worst of them. */
static bool place(grid *self, const ct_entry *entry, int cell) {
    size_t column = 0;
    while (column < self->columns && self->signals[column] != entry->signo)
        column++;
    self->columns += column == self->columns;
    self->signals[column] = entry->signo;
    row *found = row_for(self, entry->is_crasher ? "the crashers" : ct_entry_check(entry));
    if (!found)
        return false;
    int *worst = &found->cells[column];
    if (cell > 0 ? *worst <= 0 || cell < *worst : *worst <= 0 && cell < *worst)
        *worst = cell;
    return true;
}

static void add_cell(ct_text *text, int cell) {
    static const char *const marks[] = {
        [-ABSENT] = "", [-SKIPPED] = "-", [-PASSED] = "ok", [-ERRED] = "err"};
    if (cell > 0)
        ct_text_add(text, "#%-*d", CELL_WIDTH - 1, cell);
    else
        ct_text_add(text, "%-*s", CELL_WIDTH, marks[-cell]);
}

static void add_row(ct_text *text, grid *self, row *first) {
    size_t start = text->size;
    for (size_t column = 0; column < self->columns; column++)
        add_cell(text, first->cells[column]);
    ct_text_add(text, "%s", first->label);
    for (row *other = first + 1; other < self->rows.items + self->rows.count; other++) {
        if (other->label && memcmp(other->cells, first->cells, sizeof first->cells) == 0 &&
            text->size - start + strlen(", ") + strlen(other->label) <= LINE_WIDTH) {
            ct_text_add(text, ", %s", other->label);
            other->label = NULL;
        }
    }
    ct_text_add(text, "\n");
}

static void add_other_modes(ct_text *text, const ct_report *report) {
    const char *separator = "";
    for (size_t start = 0, end = 0; start < report->count; start = end) {
        const ct_entry *first = &report->entries[start];
        size_t size = (size_t)(ct_entry_check(first) - first->name);
        size_t counts[CT_VERDICT_COUNT] = {0};
        for (; end < report->count && !strncmp(report->entries[end].name, first->name, size); end++)
            counts[report->entries[end].outcome.judgement.verdict]++;
        if (ct_is_fault_signal(first->signo))
            continue;
        ct_text_add(text, "%s%.*s: ", separator, (int)size - 1, first->name);
        ct_report_add_counts(text, counts);
        separator = "; ";
    }
    ct_text_add(text, "%s", *separator ? "\n" : "");
}

void ct_add_grid(ct_text *text, const ct_report *report, const ct_audit_findings *findings) {
    grid self = {0};
    for (const ct_entry *entry = report->entries; entry < report->entries + report->count; entry++)
        if (ct_is_fault_signal(entry->signo) && !place(&self, entry, cell_of(entry, findings)))
            text->failed = true;
    for (size_t column = 0; column < self.columns; column++)
        ct_text_add(text, "%-*s", CELL_WIDTH,
                    ct_signal_name(self.signals[column]).text + strlen("SIG"));
    if (self.columns)
        ct_text_add(text, "(ok: passed, -: skipped, #N: failed, see finding N)\n");
    CT_EACH (each, &self.rows)
        if (each->label)
            add_row(text, &self, each);
    add_other_modes(text, report);
    free(self.rows.items);
}
