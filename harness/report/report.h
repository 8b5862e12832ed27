/* The results of a run, and what they mean for its status. */
#ifndef CT_REPORT_REPORT_H
#define CT_REPORT_REPORT_H

#include "judge/outcome.h"
#include "report/baseline.h"

typedef struct {
    const char *name;
    const char *summary;
    int signo; /* of its mode, or 0 */
    bool is_crasher;
    const char *known_failure;      /* or NULL */
    char *suite;                    /* a scenario's file, or NULL */
    const char *scenario;           /* its name there */
    const ct_baseline_case *before; /* or NULL */
    bool is_added;                  /* since the baseline's release */
    ct_outcome outcome;
    ct_text replay; /* the command, for a failure or an error */
} ct_entry;

typedef struct {
    ct_entry *entries;
    size_t count;
    size_t longest_name;
    int64_t nanoseconds;
    const ct_baseline *baseline; /* or NULL */
    const char *nothing_checked; /* why the run's passes show nothing, or NULL */
    bool is_audit;               /* of built-in cases, not of scenarios */
    bool lists_cases;            /* the console shows each case, and not findings */
    bool verbose;
} ct_report;

enum {
    CT_EXIT_PASS = 0,
    CT_EXIT_FAIL = 1,
    CT_EXIT_USAGE = 2,
    CT_EXIT_ERROR = 3,
    CT_EXIT_SKIP = 77
};

size_t ct_report_count(const ct_report *report, ct_ruling verdict);

/* A known failure counts as one in the baseline. CT_CHANGE_NONE with neither. */
ct_change ct_report_change(const ct_report *report, const ct_entry *entry);

/* What a case means for the run, given its verdict and what was known of it before. */
typedef enum {
    CT_STANDS_PASSED,
    CT_STANDS_SKIPPED,
    CT_STANDS_KNOWN,
    CT_STANDS_FAILED,
    CT_STANDS_IN_ERROR,
} ct_standing;

ct_standing ct_report_standing(const ct_report *report, const ct_entry *entry);

/* Adds the judge's reason, and the remedy for its cause. */
void ct_report_add_advised(ct_text *text, const ct_entry *entry);

/* Adds a line with that, the counts of repeats and any change, and no line feed after it. */
void ct_report_add_reason(ct_text *text, const ct_report *report, const ct_entry *entry);

/* Adds that line, and then the detail's. */
void ct_report_add_account(ct_text *text, const ct_report *report, const ct_entry *entry);

/* Adds "3 passed, 1 failed". */
void ct_report_add_counts(ct_text *text, const size_t counts[CT_VERDICT_COUNT]);

/* Adds " [4 runs: 3 passed, 1 failed]". */
void ct_report_add_runs(ct_text *text, const ct_outcome *outcome);

int ct_report_exit_status(const ct_report *report);

#endif
