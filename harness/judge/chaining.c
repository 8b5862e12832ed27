#include "judge/chaining.h"

#include "inspect/signals.h"
#include "judge/describe.h"

#include <inttypes.h>
#include <signal.h>

static void add_fate(ct_text *reason, const ct_observation *seen) {
    if (seen->end.how == CT_END_RETURNED || seen->end.how == CT_END_FINISHED) {
        ct_text_add(reason, "the signal was swallowed and the child went on");
    } else {
        ct_text_add(reason, "the child ");
        ct_describe_end(reason, seen, seen->end);
    }
    if (seen->end.how == CT_END_KILLED && !ct_event_next(seen, NULL, CT_EVENT_HANDLER))
        ct_text_add(reason, " with no handler entered, as when the alternate stack is too small");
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

/* chain-siginfo has failed that subject already, and here there is nothing to look at. */
static bool skip_unless_chained(const ct_observation *seen, const ct_event *fault,
                                ct_judgement *judgement) {
    bool chained = ct_event_next(seen, fault, CT_EVENT_CHAINED);
    if (!chained)
        ct_decide(judgement, CT_SKIP, "the subject never calls the previous handler");
    return !chained;
}

static void add_signals(ct_text *reason, uint64_t signals, const char *state) {
    enum { NAMED = 3 };
    int count = 0;
    for (int signo = 1; signo < NSIG; signo++)
        if ((signals >> (signo - 1) & 1) && count++ < NAMED)
            ct_text_add(reason, "%s%s", count > 1 ? ", " : " ", ct_signal_name(signo).text);
    if (count > NAMED)
        ct_text_add(reason, " and %d more", count - NAMED);
    ct_text_add(reason, "%s", count ? state : "");
}

void ct_judge_chain_mask(const ct_observation *seen, const ct_event *fault, uint64_t expected,
                         ct_judgement *judgement) {
    /* The C library keeps signals 32 and 33 for itself, out of any mask that it is given. */
    const uint64_t reserved = UINT64_C(3) << 31;
    if (skip_unless_chained(seen, fault, judgement))
        return;
    uint64_t differing =
        (ct_event_next(seen, fault, CT_EVENT_CHAINED)->mask ^ expected) & ~reserved;
    if (!differing) {
        ct_decide(judgement, CT_PASS, "the previous handler ran under the mask that it asked for");
        return;
    }
    ct_text *reason = ct_decide(judgement, CT_FAIL, "the previous handler ran with");
    add_signals(reason, differing & expected, " not blocked");
    ct_text_add(reason, "%s", (differing & expected) && (differing & ~expected) ? " and" : "");
    add_signals(reason, differing & ~expected, " blocked");
    ct_text_add(reason, ". Before calling it, set the mask to the context's uc_sigmask, plus its "
                        "sa_mask, plus the signal unless it has SA_NODEFER");
}

void ct_judge_chain_resethand(const ct_observation *seen, const ct_event *fault,
                              ct_judgement *judgement) {
    if (skip_unless_chained(seen, fault, judgement))
        return;
    const ct_event *call = ct_event_next(seen, fault, CT_EVENT_CHAINED);
    ct_text *reason = ct_decide(judgement, CT_FAIL, "the previous handler has SA_RESETHAND");
    if (ct_event_next(seen, call, CT_EVENT_CHAINED)) {
        ct_text_add(reason, ", but ran twice");
    } else if (seen->end.how != CT_END_KILLED || seen->end.value != fault->signo) {
        ct_text_add(reason, ", so the next fault should kill by %s, but ",
                    ct_signal_name(fault->signo).text);
        add_fate(reason, seen);
    } else {
        ct_decide(judgement, CT_PASS, "the one-shot handler ran once, and the next fault killed");
        return;
    }
    ct_text_add(reason, ". Once it has been called, treat the previous action as SIG_DFL");
}

static const ct_event *killing_signal(const ct_observation *seen, const ct_event *fault) {
    const ct_event *killer = NULL;
    for (const ct_event *each = fault; each; each = ct_event_next(seen, each, CT_EVENT_FAULT))
        if (each->process == fault->process && each->signo == seen->end.value)
            killer = each;
    return killer;
}

void ct_judge_keeps_siginfo(const ct_observation *seen, const ct_event *fault,
                            ct_judgement *judgement) {
    if (seen->end.how != CT_END_KILLED) {
        add_fate(ct_decide(judgement, CT_SKIP, "no signal kills: "), seen);
        return;
    }
    const ct_event *killer = killing_signal(seen, fault);
    if (killer && killer->signo == fault->signo && killer->code == fault->code &&
        killer->address == fault->address) {
        ct_describe_signal(ct_decide(judgement, CT_PASS, "the child was killed by the original "),
                           killer);
        return;
    }
    ct_text *reason = ct_decide(judgement, CT_FAIL, "the child was killed by %s ",
                                ct_signal_name(seen->end.value).text);
    if (killer)
        describe_info(reason, killer);
    ct_text_add(reason, " in place of %s ", ct_signal_name(fault->signo).text);
    describe_info(reason, fault);
    ct_text_add(reason, ", so a core file or a debugger shows the wrong cause. Restore SIG_DFL, "
                        "and queue the original siginfo with rt_tgsigqueueinfo");
}

void ct_judge_sent(const ct_observation *seen, const ct_event *fault, ct_judgement *judgement) {
    ct_name signal = ct_signal_name(fault->signo);
    if (seen->end.how == CT_END_KILLED || seen->end.how == CT_END_EXITED)
        add_fate(ct_decide(judgement, CT_PASS, "after kill(%s), ", signal.text), seen);
    else
        ct_decide(
            judgement, CT_FAIL,
            "a %s sent by kill was swallowed, and the child went on. A sent signal "
            "(si_code <= 0) does not strike again on return: restore SIG_DFL and send it again",
            signal.text);
}

const ct_event *ct_crash_of_handler(const ct_observation *seen, const ct_event *fault) {
    for (const ct_event *later = fault; (later = ct_event_next(seen, later, CT_EVENT_FAULT));)
        if (!ct_is_sent(later->code) &&
            (later->signo != fault->signo || later->code != fault->code ||
             later->address != fault->address))
            return later;
    return NULL;
}

void ct_judge_reinstall(const ct_event *crash, ct_judgement *judgement) {
    if (crash)
        ct_describe_fault(
            ct_decide(judgement, CT_FAIL, "the handler crashed, as runaway recursion does: "),
            crash);
    else
        ct_decide(judgement, CT_PASS, "installed twice, it neither loops nor recurses");
}
