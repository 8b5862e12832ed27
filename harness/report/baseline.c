#include "report/baseline.h"

const ct_change_row ct_changes[CT_CHANGE_COUNT] = {
    [CT_CHANGE_NONE] = {"none", NULL, NULL, false},
    [CT_CHANGE_KNOWN] = {"known", "known failure", "known", false},
    [CT_CHANGE_NEW] = {"new", "new failure", NULL, true},
    [CT_CHANGE_WORSE] = {"worse", "worse than in the baseline", "worse", true},
    [CT_CHANGE_LOST] = {"lost", "lost: it passed in the baseline", "lost to a skip", true},
    [CT_CHANGE_MENDED] = {"mended", "mended: it failed in the baseline", "mended", false},
    [CT_CHANGE_UNCHECKED] = {"unchecked", "unchecked: it failed in the baseline", "unchecked",
                             false},
    [CT_CHANGE_ADDED] = {"added", "added since the baseline's release", "added", false},
};

static int compare_name(const void *name, const void *item) {
    return strcmp(name, ((const ct_baseline_case *)item)->name);
}

static int compare_cases(const void *one, const void *other) {
    return compare_name(((const ct_baseline_case *)one)->name, other);
}

const char *ct_baseline_sort(ct_baseline *baseline) {
    if (baseline->cases.count > 1)
        qsort(baseline->cases.items, baseline->cases.count, sizeof *baseline->cases.items,
              compare_cases);
    for (size_t i = 1; i < baseline->cases.count; i++)
        if (compare_cases(&baseline->cases.items[i - 1], &baseline->cases.items[i]) == 0)
            return baseline->cases.items[i].name;
    return NULL;
}

const ct_baseline_case *ct_baseline_find(const ct_baseline *baseline, const char *name) {
    if (baseline->cases.count == 0)
        return NULL;
    return bsearch(name, baseline->cases.items, baseline->cases.count,
                   sizeof *baseline->cases.items, compare_name);
}

/* Counts from sweeps of different sizes, as of two releases, say nothing about each other. */
static bool is_worse(const ct_baseline_case *before, const ct_outcome *now) {
    return before->encodings_tried == now->counts.encodings_tried &&
           before->encodings_wrong < now->counts.encodings_wrong;
}

ct_change ct_change_since(const ct_baseline_case *before, const ct_outcome *now) {
    bool failed = before && before->verdict == CT_FAILED;
    bool passed = before && before->verdict == CT_PASSED;
    switch (now->judgement.verdict) {
    case CT_FAILED:
        if (!failed)
            return CT_CHANGE_NEW;
        return is_worse(before, now) ? CT_CHANGE_WORSE : CT_CHANGE_KNOWN;
    case CT_SKIPPED:
        if (passed)
            return CT_CHANGE_LOST;
        return failed ? CT_CHANGE_UNCHECKED : CT_CHANGE_NONE;
    case CT_PASSED:
        return failed ? CT_CHANGE_MENDED : CT_CHANGE_NONE;
    default:
        return CT_CHANGE_NONE;
    }
}

void ct_baseline_free(ct_baseline *baseline) {
    CT_EACH (item, &baseline->cases) {
        free(item->name);
        free(item->suite);
        free(item->scenario);
    }
    free(baseline->version);
    free(baseline->cases.items);
    *baseline = (ct_baseline){0};
}
