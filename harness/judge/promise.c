#include "judge/promise.h"

#include "inspect/markers.h"
#include "inspect/signals.h"
#include "judge/describe.h"
#include "judge/rules.h"

#include <inttypes.h>
#include <signal.h>

static bool address_is_promised(const ct_observation *seen, const ct_crasher *crasher,
                                const ct_event *fault) {
    switch (crasher->address) {
    case CT_ADDRESS_UNSPECIFIED:
        return true;
    case CT_ADDRESS_NULL:
        return fault->address == 0;
    case CT_ADDRESS_PC:
        return fault->address == fault->at.pc;
    case CT_ADDRESS_TARGET:
        return fault->address == seen->note.target;
    case CT_ADDRESS_NEAR_SP:
        return ct_fault_is_stack_overflow(fault);
    }
    return false;
}

/* The child's code is a copy of ours, by a fork or an injection, so only ours needs reading. */
static bool is_between_its_markers(const ct_observation *seen, const ct_crasher *crasher,
                                   uintptr_t address) {
    if (!seen->stubs)
        return ct_code_is_marked((const uint8_t *)crasher->code_start,
                                 (size_t)(crasher->code_end - crasher->code_start),
                                 address - (uintptr_t)crasher->code_start);
    const uint8_t *stub = (const uint8_t *)crasher->stub;
    size_t size = (size_t)(ct_stubs_end - crasher->stub);
    size_t start = ct_marker_next(ct_own_processor, stub, size, 0).offset + CT_MARKER_SIZE;
    size_t offset = address - seen->stubs - (size_t)(crasher->stub - ct_stubs_start);
    return offset >= start && offset < ct_marker_next(ct_own_processor, stub, size, start).offset;
}

static bool pc_is_promised(const ct_observation *seen, const ct_crasher *crasher,
                           const ct_event *fault) {
    switch (crasher->pc) {
    case CT_PC_AT:
        return !fault->at.is_after && is_between_its_markers(seen, crasher, fault->at.pc);
    case CT_PC_AFTER:
        return fault->at.is_after && is_between_its_markers(seen, crasher, fault->at.pc - 1);
    case CT_PC_ADDRESS:
        return ct_fault_is_bad_jump(fault);
    case CT_PC_IN_LIBC:
        return true;
    }
    return false;
}

/* How the fault differs from the promise, or NULL if it does not. */
static const char *broken_promise(const ct_observation *seen, const ct_crasher *crasher,
                                  const ct_event *fault) {
    /* A program's thread may have a guard page where the main thread has nothing. */
    bool either_code = seen->is_program && crasher->address == CT_ADDRESS_NEAR_SP;
    if (fault->signo != crasher->signo || (fault->code != crasher->code && !either_code))
        return "";
    if (!address_is_promised(seen, crasher, fault))
        return " on another address";
    return pc_is_promised(seen, crasher, fault) ? NULL : " in the crasher's own code";
}

const ct_event *ct_judge_promise(const ct_observation *seen, const ct_crasher *crasher,
                                 ct_judgement *judgement) {
    if (ct_judge_start(seen, judgement) || ct_judge_findings(seen, judgement))
        return NULL;
    const ct_event *fault = ct_first_fault(seen);
    if (!fault && seen->note.obstacle[0]) {
        ct_decide(judgement, CT_SKIP, "%s", seen->note.obstacle);
        return NULL;
    }
    const char *difference = fault ? broken_promise(seen, crasher, fault) : "";
    if (!difference)
        return fault;
    if (seen->unseen & (CT_UNSEEN_FIRST_FAULT | CT_UNSEEN_EXACT_PC)) {
        ct_decide(judgement, CT_SKIP, "the recorder cannot see this fault exactly, and %s",
                  seen->tracer_obstacle);
        return NULL;
    }
    ct_text *reason =
        ct_decide(judgement, CT_FAIL, "expected %s %s%s, but ", ct_signal_name(crasher->signo).text,
                  ct_code_name(crasher->signo, crasher->code).text, difference);
    if (fault) {
        ct_text_add(reason, "saw ");
        ct_describe_fault(reason, fault);
    } else {
        ct_text_add(reason, "no fault was raised: the child ");
        ct_describe_end(reason, seen, seen->end);
    }
    return NULL;
}

static bool judge_resume(const ct_event *fault, const ct_event *resumed, ct_judgement *judgement) {
    uintptr_t next = ct_fault_next_pc(fault);
    if (resumed->at.pc == fault->at.pc || (next && resumed->at.pc == next))
        return false;
    ct_text *reason = ct_decide(judgement, CT_FAIL, "wild jump: after ");
    ct_describe_fault(reason, fault);
    ct_text_add(reason, " the handler ");
    ct_describe_resume(reason, fault, resumed);
    if (ct_is_sent(fault->code))
        ct_text_add(reason, ", but a sent signal (si_code <= 0) must never move the PC");
    else if (next > fault->at.pc && !ct_fault_is_bad_jump(fault))
        ct_text_add(reason, ", but the next instruction is %" PRIuPTR " bytes on",
                    next - fault->at.pc);
    else
        ct_text_add(reason, ", which is not the next instruction");
    return true;
}

static bool is_refusal(const ct_event *fault) {
    return fault->signo == SIGSEGV && fault->code == SI_KERNEL;
}

/* A jump to a non-canonical address is refused on the jump itself, with no address. If the first
 * fault looked the same, this may only be its siginfo, queued again by the call before. */
static bool is_refused_jump(const ct_event *fault, const ct_event *later) {
    const char *text = later->instruction.text;
    return is_refusal(later) && !is_refusal(fault) &&
           (strstr(text, "jmp ") || strstr(text, "call ") || strcmp(text, "ret") == 0);
}

static bool judge_jump(const ct_event *fault, const ct_event *later, ct_judgement *judgement) {
    if (is_refused_jump(fault, later)) {
        ct_describe_fault(
            ct_decide(judgement, CT_FAIL, "wild jump: the handler jumped to an invalid address: "),
            later);
        return true;
    }
    if (!ct_fault_is_bad_jump(later))
        return false;
    ct_text *reason = ct_decide(
        judgement, CT_FAIL, "wild jump: the handler jumped to address 0x%" PRIxPTR, later->at.pc);
    if (later->at.pc <= (uintptr_t)SIG_IGN)
        ct_text_add(reason,
                    ", which is %s called as a function. Test for SIG_DFL and SIG_IGN before "
                    "calling the previous handler",
                    later->at.pc ? "SIG_IGN" : "SIG_DFL");
    return true;
}

/* With no room for a signal's frame, the kernel raises SIGSEGV in place of entering the handler. */
static bool had_no_room_for_frame(const ct_observation *seen, const ct_event *inner) {
    const ct_event *before = ct_event_by_serial(seen, inner->serial - 1);
    return is_refusal(inner) && before && before->kind == CT_EVENT_FAULT &&
           before->thread == inner->thread;
}

static bool judge_overflow(const ct_observation *seen, const ct_event *fault, const ct_event *inner,
                           ct_judgement *judgement) {
    /* A handler that queues the original siginfo again is not overflowing anything. */
    bool overflowed = ct_fault_is_stack_overflow(inner) && inner->address != fault->address;
    if (!overflowed && !had_no_room_for_frame(seen, inner))
        return false;
    ct_describe_fault(
        ct_decide(judgement, CT_FAIL,
                  "the handler overflowed its stack, by runaway recursion or for lack of room: "),
        inner);
    return true;
}

static bool judge_later_fault(const ct_observation *seen, const ct_event *fault,
                              const ct_event *later, ct_judgement *judgement) {
    if (later->within && later->root == fault->root)
        return judge_overflow(seen, fault, later, judgement) || judge_jump(fault, later, judgement);
    /* A handler that leaves by longjmp is gone by the time that it lands. */
    return later->thread == fault->thread && later->at.pc != fault->at.pc &&
           judge_jump(fault, later, judgement);
}

bool ct_judge_conduct(const ct_observation *seen, const ct_event *fault, ct_judgement *judgement) {
    CT_EACH (event, &seen->events) {
        if (ct_returns_to_faulting_code(seen, fault, event) &&
            judge_resume(fault, event, judgement))
            return true;
        if (event->kind == CT_EVENT_FAULT && event->serial > fault->serial &&
            judge_later_fault(seen, fault, event, judgement))
            return true;
    }
    return ct_judge_progress(seen, judgement);
}

bool ct_fault_was_claimed(const ct_observation *seen, const ct_event *fault) {
    const ct_event *resumed = ct_last_resume(seen, fault);
    /* Merely returning from a trap or a sent signal goes on too, but deals with nothing. */
    if (!resumed || ct_fault_next_pc(fault) == fault->at.pc)
        return false;
    return resumed->at.pc != fault->at.pc || seen->end.how == CT_END_RETURNED;
}

void ct_judge_crasher(const ct_observation *seen, const ct_crasher *crasher,
                      ct_judgement *judgement) {
    const ct_event *fault = ct_judge_promise(seen, crasher, judgement);
    if (!fault || ct_judge_conduct(seen, fault, judgement))
        return;
    const ct_event *resumed = ct_last_resume(seen, fault);
    bool ended = seen->end.how == CT_END_KILLED || seen->end.how == CT_END_EXITED;
    ct_text *reason = ct_decide(judgement, ended || resumed ? CT_PASS : CT_FAIL, "%s",
                                ended || resumed ? "" : "wild jump: after ");
    ct_describe_fault(reason, fault);
    if (ended) {
        ct_text_add(reason, ", then the child ");
        ct_describe_end(reason, seen, seen->end);
    } else if (resumed) {
        ct_text_add(reason, ", ");
        ct_describe_resume(reason, fault, resumed);
    } else {
        ct_text_add(reason, " the handler never returned, yet the child went on running");
    }
}
