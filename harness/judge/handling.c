/* The judges of how a handler goes about its own work: errno, stacks, threads and locks. */
#include "judge/signal_checks.h"

#include "arch/registers.h"
#include "judge/describe.h"
#include "judge/promise.h"

void ct_judge_crasher(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_fault *resumed = ct_story_last_resume(evidence->fault->story);
    bool has_ended = seen->end.how == CT_END_KILLED || seen->end.how == CT_END_EXITED;
    /* A body has nowhere to jump to. A program has, and is then seen to come to rest. */
    bool is_explained = has_ended || resumed || (seen->stubs && !seen->facts.survived);
    ct_text *reason = is_explained ? ct_decide(judgement, CT_PASSED, "%s", "")
                                   : ct_fail(judgement, CT_CAUSE_WILD_JUMP, "wild jump: after ");
    ct_describe_fault(reason, evidence->fault);
    if (resumed && (!has_ended || resumed->outcome == CT_REDIRECT)) {
        ct_text_add(reason, ", ");
        ct_describe_resume(reason, resumed);
    }
    if (!is_explained) {
        ct_text_add(reason, " the handler never returned, yet the child went on running");
    } else if (!resumed || has_ended || resumed->outcome == CT_REDIRECT) {
        ct_text_add(reason, ", then the child ");
        ct_describe_end(reason, seen, seen->end);
    }
}

void ct_judge_errno(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_errno_measure *measure = evidence->measured;
    const ct_observation *seen = evidence->seen;
    bool went_on =
        ct_is_claimed_by_subject(seen) || seen->end.how == CT_END_RETURNED || seen->chained.count;
    if (!measure->has_returned || !went_on) {
        ct_decide(judgement, CT_SKIPPED, "the handler never returns to code that goes on");
    } else if (measure->after == measure->before) {
        ct_decide(judgement, CT_PASSED, "errno is as it was when the handler returns");
    } else {
        const char *name = strerrorname_np(measure->after);
        ct_text *reason =
            ct_fail(judgement, CT_CAUSE_ERRNO, "the handler left errno at %d (%s) after ",
                    measure->after, name ? name : "no error's number");
        ct_describe_signal(reason, evidence->fault);
        ct_text_add(reason, "%s",
                    measure->is_output_closed ? ", with stdout and stderr closed" : "");
    }
}

void ct_judge_recovers_twice(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    if (seen->facts.survived == 0) {
        ct_decide(judgement, CT_SKIPPED, "the subject survives none of the faults that were tried");
    } else if (seen->facts.survived > 1) {
        ct_describe_signal(ct_decide(judgement, CT_PASSED, "survived two of "), evidence->fault);
    } else {
        ct_text *reason = ct_fail(judgement, CT_CAUSE_RECOVERS_ONCE, "survived one ");
        ct_describe_signal(reason, evidence->fault);
        ct_text_add(reason, ", but at the second the child ");
        ct_describe_end(reason, seen, seen->end);
    }
}

static bool skip_without_fault(const ct_evidence *evidence, ct_judgement *judgement) {
    const char *obstacle = evidence->seen->note.obstacle;
    if (*obstacle || !evidence->fault)
        ct_decide(judgement, CT_SKIPPED, "%s",
                  *obstacle ? obstacle : "the fault could not be arranged in this build");
    return *obstacle || !evidence->fault;
}

void ct_judge_two_threads(const ct_evidence *evidence, ct_judgement *judgement) {
    if (!skip_without_fault(evidence, judgement))
        ct_decide(judgement, CT_PASSED,
                  "two threads that fault at once neither hang nor jump wild");
}

void ct_judge_heap_locked(const ct_evidence *evidence, ct_judgement *judgement) {
    if (!skip_without_fault(evidence, judgement))
        ct_describe_end(ct_decide(judgement, CT_PASSED, "after a fault inside malloc, the child "),
                        evidence->seen, evidence->seen->end);
}

void ct_judge_overflow_handled(const ct_evidence *evidence, ct_judgement *judgement) {
    if (evidence->fault->handler.serial)
        ct_describe_end(
            ct_decide(judgement, CT_PASSED, "the handler ran on the overflow, and the child "),
            evidence->seen, evidence->seen->end);
    else
        ct_fail(judgement, CT_CAUSE_SMALL_STACK,
                "the handler never ran: the kernel had no stack to run it on");
    ct_narrow_cause(judgement, CT_CAUSE_NO_STACK);
}

void ct_judge_altstack_size(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_stack_measure *stack = evidence->measured;
    bool fits = stack->kernel_frame + stack->used <= stack->size;
    if (!stack->was_entered) {
        ct_decide(judgement, CT_SKIPPED, "the subject's handler runs on no alternate stack");
        return;
    }
    ct_text_add(fits ? ct_decide(judgement, CT_PASSED, "%s", "")
                     : ct_fail(judgement, CT_CAUSE_OVERFLOWS, "%s", ""),
                "the alternate stack has %zu bytes; the kernel's frame may take %zu "
                "(AT_MINSIGSTKSZ) and the handler used %zu",
                stack->size, stack->kernel_frame, stack->used);
    if (fits && CT_LARGEST_SIGNAL_FRAME + stack->used > stack->size)
        ct_text_add(&judgement->reason,
                    CT_WARNING "the alternate stack is too small for a processor with %s, where "
                               "the kernel's frame may take %d bytes",
                    CT_LARGEST_STATE, CT_LARGEST_SIGNAL_FRAME);
    ct_narrow_cause(judgement, CT_CAUSE_SMALL_STACK);
}
