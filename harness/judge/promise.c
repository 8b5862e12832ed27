#include "judge/promise.h"

#include "inspect/signals.h"
#include "judge/describe.h"
#include "markers/markers.h"

#include <inttypes.h>
#include <signal.h>

static bool address_is_promised(const ct_observation *seen, const ct_crasher *crasher,
                                const ct_fault *fault) {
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
    size_t start = ct_marker_next(CT_OWN_PROCESSOR, stub, size, 0).offset + CT_MARKER_SIZE;
    size_t offset = address - seen->stubs - (size_t)(crasher->stub - ct_stubs_start);
    return offset >= start && offset < ct_marker_next(CT_OWN_PROCESSOR, stub, size, start).offset;
}

static bool pc_is_promised(const ct_observation *seen, const ct_crasher *crasher,
                           const ct_fault *fault) {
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
                                  const ct_fault *fault) {
    /* A program's thread may have a guard page where the main thread has nothing. */
    bool either_code = seen->stubs && crasher->address == CT_ADDRESS_NEAR_SP;
    if (fault->signo != crasher->signo || (fault->code != crasher->code && !either_code))
        return "";
    if (!address_is_promised(seen, crasher, fault))
        return " on another address";
    return pc_is_promised(seen, crasher, fault) ? NULL : " in the crasher's own code";
}

bool ct_judge_promise(const ct_observation *seen, const ct_crasher *crasher,
                      ct_judgement *judgement) {
    const ct_fault *fault = ct_first_fault(seen);
    if (!fault && seen->note.obstacle[0]) {
        ct_decide(judgement, CT_SKIPPED, "%s", seen->note.obstacle);
        return true;
    }
    const char *difference = fault ? broken_promise(seen, crasher, fault) : "";
    if (!difference)
        return false;
    if (seen->unseen & (CT_UNSEEN_FIRST_FAULT | CT_UNSEEN_EXACT_PC)) {
        ct_decide(judgement, CT_SKIPPED, "the recorder cannot see this fault exactly, and %s",
                  seen->tracer_obstacle);
        return true;
    }
    ct_text *reason = ct_fail(judgement, CT_CAUSE_OTHER_FAULT, "expected %s %s%s, but ",
                              ct_signal_name(crasher->signo).text,
                              ct_code_name(crasher->signo, crasher->code).text, difference);
    if (fault) {
        ct_text_add(reason, "saw ");
        ct_describe_fault(reason, fault);
    } else {
        ct_text_add(reason, "no fault was raised: the child ");
        ct_describe_end(reason, seen, seen->end);
    }
    return true;
}

bool ct_is_claimed_by_subject(const ct_observation *seen) {
    const ct_fault *resumed = seen->first_story ? ct_story_last_resume(seen->first_story) : NULL;
    if (!resumed || seen->chained.count)
        return false;
    /* Merely returning from a trap or a sent signal goes on too, but deals with nothing. */
    return ct_fault_was_moved(resumed) ||
           (resumed->outcome == CT_RETRY && seen->end.how == CT_END_RETURNED);
}
