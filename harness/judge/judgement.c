#include "judge/judgement.h"

ct_text *ct_decide(ct_judgement *judgement, ct_verdict verdict, const char *format, ...) {
    judgement->verdict = verdict;
    ct_text_truncate(&judgement->reason, 0);
    va_list arguments;
    va_start(arguments, format);
    ct_text_vadd(&judgement->reason, format, arguments);
    va_end(arguments);
    return &judgement->reason;
}

const char *ct_verdict_name(ct_verdict verdict) {
    static const char *const names[] = {
        [CT_PASS] = "pass", [CT_FAIL] = "fail", [CT_SKIP] = "skip", [CT_ERROR] = "error"};
    return names[verdict];
}

bool ct_verdict_is_worse(ct_verdict one, ct_verdict other) {
    static const int ranks[] = {[CT_PASS] = 0, [CT_SKIP] = 1, [CT_ERROR] = 2, [CT_FAIL] = 3};
    return ranks[one] > ranks[other];
}
