/* sigfpe/advance: every encoding of a divide resumes on the next instruction. */
#include "checks/signals/checks.h"
#include "checks/signals/x86_64/encodings.h"

void ct_check_advance(ct_trial trial, ct_outcome *outcome) {
    ct_encodings encodings = {0};
    ct_sweep sweep = {.trial = trial};
    bool is_whole = ct_encodings_add_all(&encodings, &sweep.common);
    sweep.encodings = encodings.items;
    sweep.count = encodings.count;
    if (is_whole)
        ct_sweep_advance(&sweep, outcome);
    else
        ct_decide(&outcome->judgement, CT_ERRED, "out of memory");
    free(encodings.items);
}
