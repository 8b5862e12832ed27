#include "judge/judgement.h"

static void start(ct_judgement *judgement, ct_ruling verdict, ct_cause cause) {
    *judgement = (ct_judgement){verdict, judgement->reason, cause, CT_CAUSE_UNNAMED};
    ct_text_truncate(&judgement->reason, 0);
}

ct_text *ct_decide(ct_judgement *judgement, ct_ruling verdict, const char *format, ...) {
    start(judgement, verdict, CT_CAUSE_UNNAMED);
    va_list arguments;
    va_start(arguments, format);
    ct_text_vadd(&judgement->reason, format, arguments);
    va_end(arguments);
    return &judgement->reason;
}

ct_text *ct_fail(ct_judgement *judgement, ct_cause cause, const char *format, ...) {
    start(judgement, CT_FAILED, cause);
    va_list arguments;
    va_start(arguments, format);
    ct_text_vadd(&judgement->reason, format, arguments);
    va_end(arguments);
    return &judgement->reason;
}

void ct_narrow_cause(ct_judgement *judgement, ct_cause narrower) {
    if (judgement->verdict != CT_FAILED || !narrower)
        return;
    judgement->wider = judgement->cause;
    judgement->cause = narrower;
}

void ct_judgement_seal(ct_judgement *judgement) {
    if (judgement->verdict == CT_UNDECIDED)
        ct_decide(judgement, CT_ERRED, "nothing decided this case");
    if (judgement->reason.failed)
        judgement->verdict = CT_ERRED;
}

const char *ct_verdict_name(ct_ruling verdict) {
    static const char *const names[] = {[CT_UNDECIDED] = "error",
                                        [CT_PASSED] = "pass",
                                        [CT_FAILED] = "fail",
                                        [CT_SKIPPED] = "skip",
                                        [CT_ERRED] = "error"};
    return names[verdict];
}

bool ct_verdict_is_worse(ct_ruling one, ct_ruling other) {
    static const int ranks[] = {
        [CT_PASSED] = 0, [CT_SKIPPED] = 1, [CT_UNDECIDED] = 2, [CT_ERRED] = 2, [CT_FAILED] = 3};
    return ranks[one] > ranks[other];
}
