#include "judge/signal_checks.h"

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
    if (seen->end.how == CT_END_KILLED && !ct_first_fault(seen)->handler.serial)
        ct_text_add(reason, " with no handler entered, as when the alternate stack is too small");
}

/* Returns the one call of the previous handler. If there was not just one, it decides. */
static const ct_chained *only_call(const ct_observation *seen, const ct_fault *fault,
                                   ct_judgement *judgement) {
    const ct_chained *call = seen->chained.items;
    if (!call) {
        ct_text *reason =
            ct_decide(judgement, CT_FAILED, "the previous handler was never called: ");
        add_fate(reason, seen);
        ct_text_add(reason, ". Save the old action when installing, and call it for each signal "
                            "that is not yours");
    } else if (seen->chained.count > 1) {
        ct_decide(judgement, CT_FAILED,
                  "the previous handler was called more than once for one fault. Call it once, "
                  "and do not raise the signal as well");
    } else if (call->signo != fault->signo) {
        ct_decide(judgement, CT_FAILED,
                  "the previous handler was given %s in place of %s. Pass it the signal's number",
                  ct_signal_name(call->signo).text, ct_signal_name(fault->signo).text);
    } else {
        return call;
    }
    return NULL;
}

static void describe_info(ct_text *text, int signo, int code, uintptr_t address) {
    ct_text_add(text, "%s", ct_code_name(signo, code).text);
    if (!ct_is_sent(code))
        ct_text_add(text, " with address 0x%" PRIxPTR, address);
}

void ct_judge_chain_siginfo(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_fault *fault = evidence->fault;
    const ct_chained *call = only_call(seen, fault, judgement);
    if (!call)
        return;
    if (!call->has_info) {
        ct_decide(judgement, CT_FAILED,
                  "the previous handler has SA_SIGINFO but was given no valid siginfo. Call its "
                  "sa_sigaction with the original info and context");
    } else if (call->code != fault->code || call->address != fault->address) {
        ct_text *reason = ct_decide(judgement, CT_FAILED, "the previous handler saw ");
        describe_info(reason, call->signo, call->code, call->address);
        ct_text_add(reason, " in place of ");
        describe_info(reason, fault->signo, fault->code, fault->address);
        ct_text_add(reason, ". Call it with the original siginfo; raise and kill lose it");
    } else if (call->fault == fault->serial && call->context_pc != fault->at.pc) {
        ct_decide(judgement, CT_FAILED,
                  "the previous handler's context does not hold the PC of the fault. Pass it the "
                  "original context, unchanged");
    } else {
        ct_describe_signal(ct_decide(judgement, CT_PASSED, "the previous handler ran once, with "),
                           fault);
    }
}

void ct_judge_chain_plain(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_fault *fault = evidence->fault;
    if (only_call(seen, fault, judgement))
        ct_decide(judgement, CT_PASSED, "the previous one-argument handler ran once, with %s",
                  ct_signal_name(fault->signo).text);
}

void ct_judge_chain_default(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_fault *fault = evidence->fault;
    ct_name signal = ct_signal_name(fault->signo);
    if (seen->end.how == CT_END_KILLED && seen->end.value == fault->signo) {
        ct_decide(judgement, CT_PASSED, "the child was killed by the original %s", signal.text);
        return;
    }
    ct_text *reason =
        ct_decide(judgement, CT_FAILED, "the default action would kill by %s, but ", signal.text);
    add_fate(reason, seen);
    ct_text_add(reason, ". Restore SIG_DFL and send the same signal again");
}

void ct_judge_chain_ignore(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_fault *fault = evidence->fault;
    bool ended = seen->end.how == CT_END_KILLED || seen->end.how == CT_END_EXITED;
    if (ended || ct_is_sent(fault->code)) {
        add_fate(ct_decide(judgement, CT_PASSED, "no jump to SIG_IGN and no loop: "), seen);
        return;
    }
    ct_decide(judgement, CT_FAILED,
              "a real %s kills even when it is ignored, but the child went on. Under SIG_IGN, "
              "drop only a sent signal",
              ct_signal_name(fault->signo).text);
}

/* chain-siginfo has failed that subject already, and here there is nothing to look at. */
static bool skip_unless_chained(const ct_observation *seen, ct_judgement *judgement) {
    if (!seen->chained.count)
        ct_decide(judgement, CT_SKIPPED, "the subject never calls the previous handler");
    return !seen->chained.count;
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

void ct_judge_chain_mask(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    uint64_t expected = *(const uint64_t *)evidence->measured;
    if (skip_unless_chained(seen, judgement))
        return;
    uint64_t differing = (seen->chained.items->mask ^ expected) & ~CT_SIGNALS_OF_LIBC;
    if (!differing) {
        ct_decide(judgement, CT_PASSED,
                  "the previous handler ran under the mask that it asked for");
        return;
    }
    ct_text *reason = ct_decide(judgement, CT_FAILED, "the previous handler ran with");
    add_signals(reason, differing & expected, " not blocked");
    ct_text_add(reason, "%s", (differing & expected) && (differing & ~expected) ? " and" : "");
    add_signals(reason, differing & ~expected, " blocked");
    ct_text_add(reason, ". Before calling it, set the mask to the context's uc_sigmask, plus its "
                        "sa_mask, plus the signal unless it has SA_NODEFER");
}

void ct_judge_chain_resethand(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_fault *fault = evidence->fault;
    if (skip_unless_chained(seen, judgement))
        return;
    ct_text *reason = ct_decide(judgement, CT_FAILED, "the previous handler has SA_RESETHAND");
    if (seen->chained.count > 1) {
        ct_text_add(reason, ", but ran twice");
    } else if (seen->end.how != CT_END_KILLED || seen->end.value != fault->signo) {
        ct_text_add(reason, ", so the next fault should kill by %s, but ",
                    ct_signal_name(fault->signo).text);
        add_fate(reason, seen);
    } else {
        ct_decide(judgement, CT_PASSED, "the one-shot handler ran once, and the next fault killed");
        return;
    }
    ct_text_add(reason, ". Once it has been called, treat the previous action as SIG_DFL");
}

static const ct_fault *killing_signal(const ct_observation *seen, const ct_fault *fault) {
    const ct_fault *killer = NULL;
    CT_EACH_STORY (story, seen)
        CT_EACH (each, &story->faults)
            if (story->process == fault->story->process && each->signo == seen->end.value &&
                each->outcome == CT_FATAL && !(story->is_familiar && killer))
                killer = each;
    return killer;
}

void ct_judge_keeps_siginfo(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_fault *fault = evidence->fault;
    if (seen->end.how != CT_END_KILLED) {
        add_fate(ct_decide(judgement, CT_SKIPPED, "no signal kills: "), seen);
        return;
    }
    const ct_fault *killer = killing_signal(seen, fault);
    if (killer && killer->signo == fault->signo && killer->code == fault->code &&
        killer->address == fault->address) {
        ct_describe_signal(ct_decide(judgement, CT_PASSED, "the child was killed by the original "),
                           killer);
        return;
    }
    ct_text *reason = ct_decide(judgement, CT_FAILED, "the child was killed by %s ",
                                ct_signal_name(seen->end.value).text);
    if (killer)
        describe_info(reason, killer->signo, killer->code, killer->address);
    ct_text_add(reason, " in place of %s ", ct_signal_name(fault->signo).text);
    describe_info(reason, fault->signo, fault->code, fault->address);
    ct_text_add(reason, ", so a core file or a debugger shows the wrong cause. Restore SIG_DFL, "
                        "and queue the original siginfo with rt_tgsigqueueinfo");
}

void ct_judge_sent(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_fault *fault = evidence->fault;
    ct_name signal = ct_signal_name(fault->signo);
    const ct_fault *resumed = ct_story_last_resume(fault->story);
    if (resumed && ct_fault_was_moved(resumed)) {
        ct_text *reason =
            ct_decide(judgement, CT_FAILED, "after kill(%s) the handler ", signal.text);
        ct_describe_resume(reason, resumed);
        ct_text_add(reason, ", but a sent signal (si_code <= 0) must never move the PC");
    } else if (seen->end.how == CT_END_KILLED || seen->end.how == CT_END_EXITED)
        add_fate(ct_decide(judgement, CT_PASSED, "after kill(%s), ", signal.text), seen);
    else
        ct_decide(
            judgement, CT_FAILED,
            "a %s sent by kill was swallowed, and the child went on. A sent signal "
            "(si_code <= 0) does not strike again on return: restore SIG_DFL and send it again",
            signal.text);
}

const ct_fault *ct_crash_of_handler(const ct_observation *seen) {
    const ct_fault *first = ct_first_fault(seen);
    CT_EACH_STORY (story, seen)
        CT_EACH (later, &story->faults)
            if ((story->is_provoked || story->is_aftermath) && !ct_is_sent(later->code) &&
                (later->signo != first->signo || later->code != first->code ||
                 later->address != first->address))
                return later;
    return NULL;
}

void ct_judge_reinstall(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_fault *crash = ct_crash_of_handler(evidence->seen);
    if (crash && !*(const bool *)evidence->measured)
        ct_describe_fault(
            ct_decide(judgement, CT_FAILED, "the handler crashed, as runaway recursion does: "),
            crash);
    else
        ct_decide(judgement, CT_PASSED, "installed twice, it neither loops nor recurses");
}
