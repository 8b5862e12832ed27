#include "judge/rules.h"

#include "inspect/signals.h"
#include "judge/clause_table.h"
#include "judge/describe.h"

#include <inttypes.h>

bool ct_judge_escape(const ct_observation *seen, ct_judgement *judgement) {
    if (seen->end.how == CT_END_ESCAPED)
        ct_describe_name(
            ct_decide(judgement, seen->note.obstacle[0] ? CT_ERRED : CT_FAILED, "%s", ""),
            seen->remark);
    return seen->end.how == CT_END_ESCAPED;
}

bool ct_judge_findings(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_matcher *matcher = ct_clauses_matcher(evidence->clauses);
    CT_EACH (finding, &evidence->seen->findings) {
        bool is_expected =
            finding->signo ||
            (matcher && ct_matcher_expects_finding(matcher, &evidence->seen->err.text, finding));
        for (size_t i = 0; i < evidence->clauses.count; i++)
            is_expected |= ct_clause_expects_finding(&evidence->clauses.items[i], finding);
        if (is_expected)
            continue;
        ct_text *reason = ct_fail(judgement, CT_CAUSE_SANITIZER, "unexpected finding: ");
        ct_describe_finding(reason, finding);
        if (finding->tool == CT_TOOL_UBSAN)
            ct_text_add(reason, ". If UBSan is stopping a deliberate fault, mark the function that "
                                "holds it CT_NO_SANITIZE");
        if (matcher && finding->tool)
            ct_text_add(reason, ". To expect it, name it in the regex or matcher");
        const ct_clause *wanted = ct_clauses_find(evidence->clauses, CT_CLAUSE_SANITIZER);
        if (wanted)
            ct_describe_quoted(reason, "; the one expected matches ", ct_clause_string(wanted));
        return true;
    }
    return false;
}

static bool judge_wild_resume(const ct_fault *fault, ct_judgement *judgement) {
    if (!ct_fault_ended_wild(fault))
        return false;
    uintptr_t next = ct_fault_next_pc(fault);
    bool is_for_sent = ct_is_sent(fault->code) && fault->outcome != CT_NO_CODE;
    ct_text *reason = ct_fail(judgement, is_for_sent ? CT_CAUSE_MOVES_SENT : CT_CAUSE_WILD_RESUME,
                              "wild jump: after ");
    ct_describe_fault(reason, fault);
    ct_text_add(reason, " the handler ");
    ct_describe_resume(reason, fault);
    if (fault->outcome == CT_NO_CODE)
        ct_text_add(reason, ", where there is no code");
    else if (is_for_sent)
        ct_text_add(reason, ", but a sent signal (si_code <= 0) must never move the PC");
    else if (next > fault->at.pc && !ct_fault_is_bad_jump(fault))
        ct_text_add(reason, ", but the next instruction is %" PRIuPTR " bytes on",
                    next - fault->at.pc);
    else
        ct_text_add(reason, ", which is not the next instruction");
    return true;
}

static bool is_refusal(const ct_fault *fault) {
    return fault->signo == SIGSEGV && fault->code == SI_KERNEL;
}

/* After a crasher's fault, nothing but the subject's code runs until the crasher does again. */
static bool is_subjects_doing(const ct_observation *seen, const ct_fault *fault) {
    const ct_story *story = fault->story;
    /* With no room for the handler of an injected fault, the kernel raises one more. */
    if (fault->is_injected ||
        (fault->within && is_refusal(fault) && fault[-1].is_injected && !fault[-1].handler.serial))
        return false;
    if (fault->within)
        return !story->may_have_jumped;
    return (story->is_provoked || story->is_aftermath) &&
           fault->at.pc != ct_first_fault(seen)->at.pc;
}

/* A jump to a non-canonical address is refused on the jump itself, with no address. */
static bool judge_bad_jump(const ct_fault *fault, ct_judgement *judgement) {
    if (is_refusal(fault) && fault->is_by_processor && fault->instruction.is_branch) {
        ct_describe_fault(ct_fail(judgement, CT_CAUSE_WILD_JUMP,
                                  "wild jump: the handler jumped to an invalid address: "),
                          fault);
        return true;
    }
    if (!ct_fault_is_bad_jump(fault))
        return false;
    bool is_action = fault->at.pc <= (uintptr_t)SIG_IGN;
    ct_text *reason = ct_fail(judgement, is_action ? CT_CAUSE_CALLS_SIG_DFL : CT_CAUSE_WILD_JUMP,
                              "wild jump: the handler jumped to address 0x%" PRIxPTR, fault->at.pc);
    if (is_action)
        ct_text_add(reason,
                    ", which is %s called as a function. Test for SIG_DFL and SIG_IGN before "
                    "calling the previous handler",
                    fault->at.pc ? "SIG_IGN" : "SIG_DFL");
    return true;
}

/* With no room for a signal's frame, the kernel raises SIGSEGV in place of entering the handler. */
static bool judge_overflow(const ct_fault *fault, ct_judgement *judgement) {
    const ct_fault *before = fault->within ? fault - 1 : NULL;
    bool had_no_room = before && is_refusal(fault) && before->thread == fault->thread &&
                       before->outcome == CT_FATAL && !before->handler.serial;
    if (!had_no_room && !(before && fault->is_by_processor && ct_fault_is_stack_overflow(fault)))
        return false;
    ct_describe_fault(
        ct_fail(judgement, CT_CAUSE_OVERFLOWS,
                "the handler overflowed its stack, by runaway recursion or for lack of room: "),
        fault);
    return true;
}

/* A sanitizer's handler stands where the default action would. */
static bool has_killed(const ct_observation *seen, const ct_fault *fault) {
    if (!fault->is_by_processor || fault->outcome != CT_FATAL)
        return false;
    CT_EACH (finding, &seen->findings)
        if (finding->signo == fault->signo && finding->process == fault->story->process)
            return true;
    return !fault->handler.serial && ct_story_is_killed_by(seen, fault->story, fault->signo);
}

static bool judge_own_death(const ct_observation *seen, const ct_fault *fault,
                            ct_judgement *judgement) {
    if (!(fault->within || fault->story->is_aftermath) || !has_killed(seen, fault))
        return false;
    ct_describe_fault(ct_fail(judgement, CT_CAUSE_OWN_FAULT, "%s died of its own fault: ",
                              fault->within ? "the handler" : "the code that the handler went to"),
                      fault);
    return true;
}

static bool judge_fault(const ct_observation *seen, const ct_fault *fault,
                        ct_judgement *judgement) {
    if (judge_wild_resume(fault, judgement))
        return true;
    /* Where no check provoked it, a bad jump or an overflow that is caught is the subject's affair.
     */
    bool is_grave = fault->story->is_provoked || fault->story->is_aftermath
                        ? fault->outcome == CT_FATAL || !fault->within
                        : has_killed(seen, fault);
    return is_subjects_doing(seen, fault) &&
           ((is_grave && (judge_overflow(fault, judgement) || judge_bad_jump(fault, judgement))) ||
            judge_own_death(seen, fault, judgement));
}

static void judge_hang(const ct_observation *seen, ct_judgement *judgement) {
    ct_text *reason = ct_fail(judgement, CT_CAUSE_HANG, "hang: the child ");
    ct_describe_end(reason, seen, seen->end);
    const ct_event *shown = NULL;
    for (const ct_event *stuck = NULL; (stuck = ct_event_next(seen, stuck, CT_EVENT_STUCK));)
        if (!shown || (stuck->signo && !shown->signo))
            shown = stuck;
    if (shown) {
        ct_text_add(reason, ", ");
        ct_describe_event(reason, seen, shown);
    }
    ct_text_add(reason, "%s", seen->is_deadlocked ? "" : " (timeout)");
}

static bool judge_progress(const ct_observation *seen, ct_judgement *judgement) {
    const ct_fault *fault = ct_latest_fault(seen);
    if (seen->end.how == CT_END_TIMEOUT) {
        judge_hang(seen, judgement);
    } else if (fault && seen->end.how == CT_END_FAULT_LOOP) {
        ct_text *reason = ct_fail(judgement, CT_CAUSE_FAULT_LOOP, "fault loop: ");
        ct_describe_fault(reason, fault);
        ct_text_add(reason, ct_is_sent(fault->code)
                                ? " arrives again each time the handler returns. Restore the "
                                  "default action before raising the signal again"
                                : " strikes again each time the handler returns. A handler must "
                                  "mend the cause, move the PC or end the process");
    } else if (fault && seen->end.how == CT_END_RECURSION) {
        ct_text *reason = ct_fail(judgement, CT_CAUSE_RECURSION, "runaway recursion: ");
        ct_describe_fault(reason, fault);
        ct_text_add(reason, " enters the handler again and again from inside it");
    } else {
        return false;
    }
    return true;
}

bool ct_judge_conduct(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    CT_EACH_STORY (story, seen)
        CT_EACH (fault, &story->faults)
            if ((!ct_clauses_matcher(evidence->clauses) || ct_fault_ended_wild(fault)) &&
                judge_fault(seen, fault, judgement))
                return true;
    return judge_progress(seen, judgement);
}

void ct_judge_blind_spots(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_matcher *matcher = ct_clauses_matcher(evidence->clauses);
    if (seen->findings_missed && !(matcher && (matcher->flags & CRASHTEST_ALLOWS_FINDINGS)))
        ct_decide(judgement, CT_SKIPPED, "a sanitizer's finding may have been missed, because %s",
                  seen->findings_missed);
    if (matcher)
        return;
    CT_EACH_STORY (story, seen)
        CT_EACH (fault, &story->faults)
            if (story->may_have_jumped && fault->within && !fault->is_injected &&
                has_killed(seen, fault))
                ct_decide(judgement, CT_SKIPPED, CT_MAY_HAVE_JUMPED);
    /* crashtest's own handlers end the process from within, and the tracer vouches for them. */
    if ((seen->unseen & CT_UNSEEN_DEATH_IN_HANDLER) && !seen->facts.is_built_in)
        ct_decide(judgement, CT_SKIPPED,
                  "the recorder cannot tell whether the handler sent the fatal signal, or died of "
                  "its own fault; it is in use because %s",
                  seen->tracer_obstacle);
}

const ct_fault *ct_first_own_fault(const ct_observation *seen) {
    CT_EACH_STORY (story, seen)
        CT_EACH (fault, &story->faults)
            if (fault->within && fault->is_by_processor && fault->handler.serial &&
                !fault->is_injected && !story->may_have_jumped)
                return fault;
    return NULL;
}
