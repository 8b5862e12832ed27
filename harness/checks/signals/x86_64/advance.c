/* sigfpe/advance: every encoding of a divide resumes on the next instruction. */
#include "checks/signals/checks.h"
#include "checks/signals/x86_64/causes.h"

static void judge(const ct_sweep *sweep, ct_outcome *outcome) {
    size_t wrong = 0;
    for (size_t i = 0; i < sweep->tried; i++)
        wrong += ct_divide_is_wrong(&sweep->results[i]);
    outcome->counts.encodings_wrong = wrong;
    if (wrong == 0 && outcome->judgement.verdict == CT_FAILED)
        return;
    if (wrong == 0) {
        ct_decide(&outcome->judgement, CT_PASSED,
                  "all %zu encodings resume on the next instruction", sweep->tried);
        return;
    }
    ct_fail(&outcome->judgement, CT_CAUSE_WILD_RESUME,
            "%zu of %zu encodings do not resume on the next instruction", wrong, sweep->tried);
    ct_text_truncate(&outcome->detail, 0);
    ct_explain_sweep(&outcome->detail, sweep);
}

void ct_check_advance(ct_trial trial, ct_outcome *outcome) {
    ct_encodings encodings = {0};
    ct_sweep sweep = {.trial = trial};
    if (ct_encodings_add_all(&encodings, &sweep.common)) {
        sweep.encodings = encodings.items;
        sweep.count = encodings.count;
        if (ct_sweep_run(&sweep, outcome))
            judge(&sweep, outcome);
    } else {
        ct_decide(&outcome->judgement, CT_ERRED, "out of memory");
    }
    outcome->counts.has_encodings = true;
    outcome->counts.encodings_tried = sweep.tried;
    free(sweep.results);
    free(encodings.items);
}
