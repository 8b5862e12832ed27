#include "judge/judgement.h"

ct_text *ct_decide(ct_judgement *judgement, ct_ruling verdict, const char *format, ...) {
    judgement->verdict = verdict;
    ct_text_truncate(&judgement->reason, 0);
    va_list arguments;
    va_start(arguments, format);
    ct_text_vadd(&judgement->reason, format, arguments);
    va_end(arguments);
    return &judgement->reason;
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
