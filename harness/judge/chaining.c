#include "judge/chaining.h"

#include "inspect/signals.h"
#include "judge/describe.h"

#include <inttypes.h>

static void add_fate(ct_text *reason, const ct_observation *seen) {
    if (seen->end.how == CT_END_RETURNED || seen->end.how == CT_END_FINISHED) {
        ct_text_add(reason, "the signal was swallowed and the child went on");
    } else {
        ct_text_add(reason, "the child ");
        ct_describe_end(reason, seen, seen->end);
    }
}

/* Returns the one call of the previous handler. If there was not just one, it decides. */
static const ct_event *only_call(const ct_observation *seen, const ct_event *fault,
                                 ct_judgement *judgement) {
    const ct_event *call = ct_event_next(seen, fault, CT_EVENT_CHAINED);
    if (!call) {
        ct_text *reason = ct_decide(judgement, CT_FAIL, "the previous handler was never called: ");
        add_fate(reason, seen);
        ct_text_add(reason, ". Save the old action when installing, and call it for each signal "
                            "that is not yours");
    } else if (ct_event_next(seen, call, CT_EVENT_CHAINED)) {
        ct_decide(judgement, CT_FAIL,
                  "the previous handler was called more than once for one fault. Call it once, "
                  "and do not raise the signal as well");
    } else if (call->signo != fault->signo) {
        ct_decide(judgement, CT_FAIL,
                  "the previous handler was given %s in place of %s. Pass it the signal's number",
                  ct_signal_name(call->signo).text, ct_signal_name(fault->signo).text);
    } else {
        return call;
    }
    return NULL;
}

static void describe_info(ct_text *text, const ct_event *event) {
    ct_text_add(text, "%s", ct_code_name(event->signo, event->code).text);
    if (!ct_is_sent(event->code))
        ct_text_add(text, " with address 0x%" PRIxPTR, event->address);
}

void ct_judge_chain_siginfo(const ct_observation *seen, const ct_event *fault,
                            ct_judgement *judgement) {
    const ct_event *call = only_call(seen, fault, judgement);
    if (!call)
        return;
    if (!call->has_info) {
        ct_decide(judgement, CT_FAIL,
                  "the previous handler has SA_SIGINFO but was given no valid siginfo. Call its "
                  "sa_sigaction with the original info and context");
    } else if (call->code != fault->code || call->address != fault->address) {
        ct_text *reason = ct_decide(judgement, CT_FAIL, "the previous handler saw ");
        describe_info(reason, call);
        ct_text_add(reason, " in place of ");
        describe_info(reason, fault);
        ct_text_add(reason, ". Call it with the original siginfo; raise and kill lose it");
    } else if (call->fault == fault->serial && call->at.pc != fault->at.pc) {
        ct_decide(judgement, CT_FAIL,
                  "the previous handler's context does not hold the PC of the fault. Pass it the "
                  "original context, unchanged");
    } else {
        ct_describe_signal(ct_decide(judgement, CT_PASS, "the previous handler ran once, with "),
                           call);
    }
}

void ct_judge_chain_plain(const ct_observation *seen, const ct_event *fault,
                          ct_judgement *judgement) {
    if (only_call(seen, fault, judgement))
        ct_decide(judgement, CT_PASS, "the previous one-argument handler ran once, with %s",
                  ct_signal_name(fault->signo).text);
}

void ct_judge_chain_default(const ct_observation *seen, const ct_event *fault,
                            ct_judgement *judgement) {
    ct_name signal = ct_signal_name(fault->signo);
    if (seen->end.how == CT_END_KILLED && seen->end.value == fault->signo) {
        ct_decide(judgement, CT_PASS, "the child was killed by the original %s", signal.text);
        return;
    }
    ct_text *reason =
        ct_decide(judgement, CT_FAIL, "the default action would kill by %s, but ", signal.text);
    add_fate(reason, seen);
    ct_text_add(reason, ". Restore SIG_DFL and send the same signal again");
}

void ct_judge_chain_ignore(const ct_observation *seen, const ct_event *fault,
                           ct_judgement *judgement) {
    bool ended = seen->end.how == CT_END_KILLED || seen->end.how == CT_END_EXITED;
    if (ended || ct_is_sent(fault->code)) {
        add_fate(ct_decide(judgement, CT_PASS, "no jump to SIG_IGN and no loop: "), seen);
        return;
    }
    ct_decide(judgement, CT_FAIL,
              "a real %s kills even when it is ignored, but the child went on. Under SIG_IGN, "
              "drop only a sent signal",
              ct_signal_name(fault->signo).text);
}
