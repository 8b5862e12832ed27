/* The verdict on a copy case. */
#include "judge/signal_checks.h"

#include "inspect/signals.h"
#include "judge/describe.h"
#include "observation/copy_log.h"

#include <signal.h>

/* How far outside a buffer an address may lie and still be blamed on it. */
enum { NEARBY = 4096 };

static void describe_call(ct_text *text, const ct_copy_call *call) {
    ct_text_add(text, "source offset %zu, destination offset %zu, length %zu, element size %zu, ",
                call->from.offset, call->to.offset, call->bytes, call->element);
    if (call->shares_buffer)
        ct_text_add(text, "within one %s buffer: ", call->to.kind);
    else
        ct_text_add(text, "%s to %s: ", call->from.kind, call->to.kind);
}

/* 0 for an address inside. */
static size_t distance_outside(uintptr_t address, const ct_copy_operand *operand, size_t bytes) {
    uintptr_t start = (uintptr_t)operand->address;
    if (address < start)
        return start - address;
    return address - start < bytes ? 0 : address - start - bytes + 1;
}

static void describe_address(ct_text *text, uintptr_t address, const ct_copy_call *call) {
    size_t from_source = distance_outside(address, &call->from, call->bytes);
    size_t from_destination = distance_outside(address, &call->to, call->bytes);
    bool is_source = from_source < from_destination;
    size_t distance = is_source ? from_source : from_destination;
    if (distance > NEARBY)
        return;
    ptrdiff_t index = (ptrdiff_t)(address - (uintptr_t)(is_source ? call->from : call->to).address);
    ct_text_add(text, "; that is byte %td of the %s%s", index, is_source ? "source" : "destination",
                distance == 0 ? ""
                : index < 0   ? ", before its start"
                              : ", past its end");
}

static bool judge_fault(const ct_fault *fault, const ct_copy_log *log, ct_judgement *judgement) {
    if (!fault)
        return false;
    ct_text *reason = ct_decide(judgement, CT_FAILED, "%s", "");
    ct_describe_fault(reason, fault);
    if (log->calls && !ct_is_sent(fault->code))
        describe_address(reason, fault->address, &log->latest);
    return true;
}

static bool judge_end(const ct_observation *seen, const ct_copy_log *log, ct_judgement *judgement) {
    if (seen->end.how == CT_END_KILLED && seen->end.value == SIGKILL)
        ct_decide(judgement, CT_ERRED, "the child was killed by SIGKILL, as for lack of memory");
    else if (log->state == CT_COPY_WRONG)
        ct_decide(judgement, CT_FAILED, "%.*s", (int)sizeof log->remark, log->remark);
    else if (seen->end.how != CT_END_RETURNED || log->state == CT_COPY_UNFINISHED)
        ct_describe_end(ct_decide(judgement, CT_FAILED, "expected a return, but the child "), seen,
                        seen->end);
    else if (log->state == CT_COPY_UNABLE)
        ct_decide(judgement, CT_SKIPPED, "%.*s", (int)sizeof log->remark, log->remark);
    else
        return false;
    return true;
}

void ct_name_failed_copy(const ct_copy_log *log, ct_judgement *judgement) {
    if (judgement->verdict != CT_FAILED || !log->calls)
        return;
    ct_text what = judgement->reason;
    judgement->reason = (ct_text){.failed = what.failed};
    describe_call(&judgement->reason, &log->latest);
    ct_text_add(&judgement->reason, "%s", ct_text_string(&what));
    ct_text_free(&what);
}

static void judge(const ct_evidence *evidence, bool recovers, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_copy_log *log = evidence->measured;
    const ct_fault *first = evidence->fault;
    const ct_fault *fatal = seen->end.how == CT_END_RETURNED ? NULL : ct_fatal_fault(seen);
    if (judge_fault(recovers ? fatal : first, log, judgement) || judge_end(seen, log, judgement))
        return;
    if (log->calls == 0) {
        ct_decide(judgement, CT_ERRED, "no copy was made");
    } else if (recovers && !(first && first->signo == SIGBUS)) {
        ct_decide(judgement, CT_SKIPPED, "no SIGBUS was seen, so nothing shows a recovery");
    } else {
        ct_decide(judgement, CT_PASSED, "%zu copies %s", log->calls,
                  recovers ? "survived SIGBUS, and reported what they had copied" : "were right");
    }
}

void ct_judge_copies(const ct_evidence *evidence, ct_judgement *judgement) {
    judge(evidence, false, judgement);
}

void ct_judge_truncated_copies(const ct_evidence *evidence, ct_judgement *judgement) {
    judge(evidence, true, judgement);
}
