#include "judge/hostile.h"

#include "inspect/signals.h"
#include "judge/describe.h"

static void add_quote(ct_text *reason, const char *text, size_t size) {
    ct_text_add(reason, "\"");
    ct_text_add_printable(reason, text, size < CT_LONGEST_QUOTE ? size : CT_LONGEST_QUOTE);
    ct_text_add(reason, "%s\"", size > CT_LONGEST_QUOTE ? "..." : "");
}

static bool is_same_end(ct_end one, ct_end other) {
    return one.how == other.how && one.value == other.value;
}

static bool skip_if_calm(const ct_evidence *evidence, ct_judgement *judgement, const char *why) {
    const ct_comparison *runs = evidence->measured;
    if (!runs->took_place)
        ct_decide(judgement, CT_SKIPPED, "%s", why);
    return !runs->took_place;
}

static bool fail_if_cut_short(const ct_evidence *evidence, ct_likeness likeness, ct_cause cause,
                              ct_judgement *judgement) {
    const ct_comparison *runs = evidence->measured;
    ct_report_line end = ct_missing_end(&runs->calm, &runs->hostile, likeness);
    if (!end.size)
        return false;
    add_quote(ct_fail(judgement, cause, "the report %s: it never got to its last ",
                      runs->hostile.size ? "was cut short" : "was lost"),
              end.start, end.size);
    return true;
}

static bool fail_if_other_end(const ct_evidence *evidence, ct_cause cause,
                              ct_judgement *judgement) {
    const ct_comparison *runs = evidence->measured;
    if (is_same_end(runs->calm.end, evidence->seen->end))
        return false;
    ct_text *reason = ct_fail(judgement, cause, "the child ");
    ct_describe_end(reason, evidence->seen, evidence->seen->end);
    ct_text_add(reason, ", but in a calm run it ");
    ct_describe_end(reason, evidence->seen, runs->calm.end);
    return true;
}

static void pass_with_end(const ct_evidence *evidence, ct_judgement *judgement, const char *start) {
    ct_describe_end(ct_decide(judgement, CT_PASSED, "%s, and the child ", start), evidence->seen,
                    evidence->seen->end);
}

void ct_judge_second_thread(const ct_evidence *evidence, ct_judgement *judgement) {
    if (!skip_if_calm(evidence, judgement, "the report never got to where a thread was to fault") &&
        !fail_if_cut_short(evidence, CT_SAME_LENGTH, CT_CAUSE_SECOND_THREAD, judgement))
        pass_with_end(evidence, judgement, "the report came to its end despite a second fault");
}

/* A small stack runs out before the handlers are nested deeply enough to be called a recursion. */
static bool recursed_until_out_of_stack(const ct_story *story) {
    const ct_fault *last = &story->faults.items[story->faults.count - 1];
    size_t nested = 0;
    CT_EACH (fault, &story->faults)
        nested += fault->within && fault->handler.serial;
    return nested > 2 && last->signo == SIGSEGV &&
           (last->code == SI_KERNEL || ct_fault_is_stack_overflow(last));
}

void ct_judge_nested_fault(const ct_evidence *evidence, ct_judgement *judgement) {
    if (skip_if_calm(evidence, judgement, "the handler never got to where it was to fault"))
        return;
    if (evidence->fault && recursed_until_out_of_stack(evidence->fault->story))
        ct_fail(judgement, CT_CAUSE_NESTED_FAULT,
                "runaway recursion: the handler started over until its stack ran out");
    else
        pass_with_end(evidence, judgement, "a fault inside the handler caused no hang or loop");
}

static bool has_given_up_on_a_fault(const ct_story *story) {
    CT_EACH (fault, &story->faults)
        if (fault->within && fault->is_by_processor && fault->outcome == CT_FATAL)
            return true;
    return false;
}

/* A walk may stop early at garbage, but not because a fault has ended it. */
void ct_judge_bad_stack(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_comparison *runs = evidence->measured;
    bool has_run = evidence->fault->handler.serial;
    bool is_strict = !has_run || has_given_up_on_a_fault(evidence->fault->story);
    if (!fail_if_cut_short(evidence, is_strict ? CT_SAME_END : CT_OTHER_FRAMES, CT_CAUSE_BAD_STACK,
                           judgement)) {
        pass_with_end(evidence, judgement,
                      runs->calm.size ? "the report came to its end with garbage for a stack"
                                      : "the handler has no report to lose to a bad stack");
    } else if (!has_run) {
        ct_fail(judgement, CT_CAUSE_NO_STACK,
                "the report was lost: the kernel had no stack to run the handler on");
        ct_narrow_cause(judgement, CT_CAUSE_BAD_STACK);
    }
}

void ct_judge_stderr_broken(const ct_evidence *evidence, ct_judgement *judgement) {
    if (!fail_if_other_end(evidence, CT_CAUSE_STDERR_BROKEN, judgement))
        pass_with_end(evidence, judgement, "nobody read stdout or stderr");
}

void ct_judge_stderr_full(const ct_evidence *evidence, ct_judgement *judgement) {
    pass_with_end(evidence, judgement, "stdout and stderr were full");
}

void ct_judge_interrupted_write(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_comparison *runs = evidence->measured;
    const ct_excerpt *lost = &runs->owed[runs->owed[0].size == 0];
    if (lost->size)
        add_quote(ct_fail(judgement, CT_CAUSE_INTERRUPTED_WRITE,
                          "the report lost text: after %s, the handler did not go on with ",
                          lost->was_partial ? "a short count" : "EINTR"),
                  lost->text, lost->size);
    else if (!skip_if_calm(evidence, judgement, "the handler leaves the writing to other code"))
        ct_decide(judgement, CT_PASSED, "the handler %s",
                  runs->interruptions ? "goes on with each write that is interrupted"
                                      : "blocks every signal that could interrupt its writes");
}

void ct_judge_forked_child(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_comparison *runs = evidence->measured;
    if (runs->parent_signal) {
        ct_fail(judgement, CT_CAUSE_FORKED_CHILD, "after a forked child's fault, its parent got %s",
                ct_signal_name(runs->parent_signal).text);
    } else if (runs->parent_end.how) {
        ct_describe_end(
            ct_fail(judgement, CT_CAUSE_FORKED_CHILD, "after a forked child's fault, its parent "),
            evidence->seen, runs->parent_end);
    } else if (skip_if_calm(evidence, judgement, "the forked child never came to its fault")) {
        return;
    } else if (runs->hostile.end.how == CT_END_KILLED || runs->hostile.end.how == CT_END_EXITED) {
        ct_describe_end(
            ct_decide(judgement, CT_PASSED, "the parent was spared, and its forked child "),
            evidence->seen, runs->hostile.end);
    } else {
        ct_fail(judgement, CT_CAUSE_FORKED_CHILD,
                "a forked child went on after a fault that ends its parent");
    }
}

#define NEVER_CHAINS "the subject never calls the previous handler"

void ct_judge_chain_leaves(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    if (skip_if_calm(evidence, judgement, NEVER_CHAINS))
        return;
    if (seen->chained.count < 2)
        ct_describe_end(ct_fail(judgement, CT_CAUSE_CHAIN_LEAVES,
                                "the next fault never reached the previous handler: the child "),
                        seen, seen->end);
    else if (!fail_if_cut_short(evidence, CT_OTHER_FRAMES, CT_CAUSE_CHAIN_LEAVES, judgement))
        ct_decide(judgement, CT_PASSED, "the next fault was handled like the first");
}

void ct_judge_chain_aborts(const ct_evidence *evidence, ct_judgement *judgement) {
    if (!skip_if_calm(evidence, judgement, NEVER_CHAINS))
        ct_decide(judgement, CT_PASSED, "the previous handler may leave by siglongjmp or by abort");
}
