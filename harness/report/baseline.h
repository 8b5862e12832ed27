/* An earlier report, and how a case has changed since. */
#ifndef CT_REPORT_BASELINE_H
#define CT_REPORT_BASELINE_H

#include "judge/outcome.h"

typedef struct {
    char *name;
    char *suite, *scenario; /* both or neither */
    ct_ruling verdict;
    size_t encodings_tried; /* 0 for a case that is no sweep */
    size_t encodings_wrong;
} ct_baseline_case;

/* All zeroes is the empty baseline. */
typedef struct {
    CT_ARRAY(ct_baseline_case) cases; /* sorted by name */
    char *version;                    /* or NULL */
} ct_baseline;

typedef enum {
    CT_CHANGE_NONE,
    CT_CHANGE_KNOWN,     /* it failed, and fails */
    CT_CHANGE_NEW,       /* it fails, and did not */
    CT_CHANGE_WORSE,     /* it failed, and now more of its encodings do */
    CT_CHANGE_LOST,      /* it passed, and is skipped */
    CT_CHANGE_MENDED,    /* it failed, and passes */
    CT_CHANGE_UNCHECKED, /* it failed, and is skipped */
    CT_CHANGE_ADDED,     /* the baseline's release could not run it */
    CT_CHANGE_COUNT
} ct_change;

typedef struct {
    const char *key;     /* in JSON */
    const char *remark;  /* beside the case, or NULL */
    const char *counted; /* in the summary, after the new failures; or NULL */
    bool fails_the_run;
} ct_change_row;

extern const ct_change_row ct_changes[CT_CHANGE_COUNT];

/* Sorts the cases. Returns a name that two of them share, or NULL. */
const char *ct_baseline_sort(ct_baseline *baseline);

/* NULL if the baseline does not have the case. */
const ct_baseline_case *ct_baseline_find(const ct_baseline *baseline, const char *name);

/* `before` may be NULL. */
ct_change ct_change_since(const ct_baseline_case *before, const ct_outcome *now);

void ct_baseline_free(ct_baseline *baseline);

#endif
