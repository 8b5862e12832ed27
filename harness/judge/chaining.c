#include "judge/signal_checks.h"

#include "inspect/signals.h"
#include "judge/describe.h"

#include <inttypes.h>
#include <signal.h>

static bool went_on(const ct_observation *seen) {
    return seen->end.how == CT_END_RETURNED || seen->end.how == CT_END_FINISHED;
}

static bool entered_no_handler(const ct_observation *seen) {
    return seen->end.how == CT_END_KILLED && !ct_first_fault(seen)->handler.serial;
}

/* For a child that the original signal should have killed, and did not. */
static ct_cause cause_of_fate(const ct_observation *seen) {
    if (entered_no_handler(seen))
        return CT_CAUSE_SMALL_STACK;
    return went_on(seen) ? CT_CAUSE_SWALLOWS : CT_CAUSE_OTHER_DEATH;
}

static void add_fate(ct_text *reason, const ct_observation *seen) {
    if (went_on(seen)) {
        ct_text_add(reason, "the signal was swallowed and the child went on");
    } else {
        ct_text_add(reason, "the child ");
        ct_describe_end(reason, seen, seen->end);
    }
    if (entered_no_handler(seen))
        ct_text_add(reason, " with no handler entered, as when the alternate stack is too small");
}

/* Returns the one call of the previous handler. If there was not just one, it decides. */
static const ct_chained *only_call(const ct_observation *seen, const ct_fault *fault,
                                   ct_judgement *judgement) {
    const ct_chained *call = seen->chained.items;
    if (!call) {
        ct_cause cause = entered_no_handler(seen) ? CT_CAUSE_SMALL_STACK : CT_CAUSE_NEVER_CHAINS;
        add_fate(ct_fail(judgement, cause, "the previous handler was never called: "), seen);
    } else if (seen->chained.count > 1) {
        ct_fail(judgement, CT_CAUSE_CHAINS_TWICE,
                "the previous handler was called more than once for one fault");
    } else if (call->signo != fault->signo) {
        ct_fail(judgement, CT_CAUSE_BAD_ARGUMENTS,
                "the previous handler was given %s in place of %s",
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
        ct_fail(judgement, CT_CAUSE_BAD_ARGUMENTS,
                "the previous handler has SA_SIGINFO but was given no valid siginfo");
    } else if (call->code != fault->code || call->address != fault->address) {
        ct_text *reason = ct_fail(judgement, CT_CAUSE_LOSES_SIGINFO, "the previous handler saw ");
        describe_info(reason, call->signo, call->code, call->address);
        ct_text_add(reason, " in place of ");
        describe_info(reason, fault->signo, fault->code, fault->address);
        ct_narrow_cause(judgement, CT_CAUSE_CHAINS_OTHER_SIGINFO);
    } else if (call->fault == fault->serial && call->context_pc != fault->at.pc) {
        ct_fail(judgement, CT_CAUSE_BAD_ARGUMENTS,
                "the previous handler's context does not hold the PC of the fault");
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
    else if (judgement->cause == CT_CAUSE_NEVER_CHAINS)
        ct_narrow_cause(judgement, CT_CAUSE_NEVER_CHAINS_PLAIN);
}

void ct_judge_chain_default(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_fault *fault = evidence->fault;
    ct_name signal = ct_signal_name(fault->signo);
    if (seen->end.how == CT_END_KILLED && seen->end.value == fault->signo) {
        ct_decide(judgement, CT_PASSED, "the child was killed by the original %s", signal.text);
        return;
    }
    add_fate(ct_fail(judgement, cause_of_fate(seen), "the default action would kill by %s, but ",
                     signal.text),
             seen);
}

void ct_judge_chain_ignore(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_fault *fault = evidence->fault;
    bool ended = seen->end.how == CT_END_KILLED || seen->end.how == CT_END_EXITED;
    if (ended || ct_is_sent(fault->code)) {
        add_fate(ct_decide(judgement, CT_PASSED, "no jump to SIG_IGN and no loop: "), seen);
        return;
    }
    ct_fail(judgement, CT_CAUSE_SWALLOWS,
            "a real %s kills even when it is ignored, but the child went on",
            ct_signal_name(fault->signo).text);
    ct_narrow_cause(judgement, CT_CAUSE_SWALLOWS_IGNORED);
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
    ct_text *reason = ct_fail(judgement, CT_CAUSE_MASK, "the previous handler ran with");
    add_signals(reason, differing & expected, " not blocked");
    ct_text_add(reason, "%s", (differing & expected) && (differing & ~expected) ? " and" : "");
    add_signals(reason, differing & ~expected, " blocked");
}

void ct_judge_chain_resethand(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_fault *fault = evidence->fault;
    if (skip_unless_chained(seen, judgement))
        return;
    if (seen->chained.count > 1) {
        ct_fail(judgement, CT_CAUSE_CHAINS_TWICE,
                "the previous handler has SA_RESETHAND, but ran twice");
    } else if (seen->end.how != CT_END_KILLED || seen->end.value != fault->signo) {
        ct_text *reason = ct_fail(
            judgement, cause_of_fate(seen),
            "the previous handler has SA_RESETHAND, so the next fault should kill by %s, but ",
            ct_signal_name(fault->signo).text);
        add_fate(reason, seen);
    } else {
        ct_decide(judgement, CT_PASSED, "the one-shot handler ran once, and the next fault killed");
    }
    ct_narrow_cause(judgement, CT_CAUSE_RESETHAND);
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
    bool is_same_signal = seen->end.value == fault->signo && !entered_no_handler(seen);
    ct_text *reason =
        ct_fail(judgement, is_same_signal ? CT_CAUSE_LOSES_SIGINFO : cause_of_fate(seen),
                "the child was killed by %s ", ct_signal_name(seen->end.value).text);
    if (killer)
        describe_info(reason, killer->signo, killer->code, killer->address);
    ct_text_add(reason, " in place of %s ", ct_signal_name(fault->signo).text);
    describe_info(reason, fault->signo, fault->code, fault->address);
    ct_text_add(reason, ", so a core file or a debugger shows the wrong cause");
}

void ct_judge_sent(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_fault *fault = evidence->fault;
    ct_name signal = ct_signal_name(fault->signo);
    const ct_fault *resumed = ct_story_last_resume(fault->story);
    if (resumed && ct_fault_was_moved(resumed)) {
        ct_text *reason =
            ct_fail(judgement, CT_CAUSE_MOVES_SENT, "after kill(%s) the handler ", signal.text);
        ct_describe_resume(reason, resumed);
        ct_text_add(reason, ", but a sent signal (si_code <= 0) must never move the PC");
    } else if (seen->end.how == CT_END_KILLED || seen->end.how == CT_END_EXITED) {
        add_fate(ct_decide(judgement, CT_PASSED, "after kill(%s), ", signal.text), seen);
    } else {
        ct_fail(judgement, CT_CAUSE_SWALLOWS,
                "a %s sent by kill was swallowed, and the child went on", signal.text);
    }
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
        ct_describe_fault(ct_fail(judgement, CT_CAUSE_RECURSION,
                                  "the handler crashed, as runaway recursion does: "),
                          crash);
    else
        ct_decide(judgement, CT_PASSED, "installed twice, it neither loops nor recurses");
}
