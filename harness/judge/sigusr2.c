/* A SIGUSR2 handler's manners, and the dump of the handlers library's counters. */
#include "judge/signal_checks.h"

#include "judge/describe.h"

static void add_line(ct_text *text, const char *line) {
    ct_text_add(text, "\"");
    ct_text_add_printable(text, line, strcspn(line, "\n"));
    ct_text_add(text, "\"");
}

/* Returns true if it has decided the verdict. */
static bool judge_dumps(const ct_text *out, const ct_sigusr2_expectation *expected,
                        ct_judgement *judgement) {
    const char *seen = ct_text_string(out);
    for (size_t dump = 1; dump <= expected->dumps; dump++) {
        for (const char *line = expected->dump; *line;) {
            size_t length = strcspn(line, "\n") + 1;
            if (strncmp(seen, line, length) != 0) {
                ct_text *reason = ct_decide(judgement, CT_FAILED, "dump %zu should have ", dump);
                add_line(reason, line);
                ct_text_add(reason, ", but has ");
                add_line(reason, seen);
                return true;
            }
            line += length;
            seen += length;
        }
    }
    if (seen == ct_text_string(out) + out->size)
        return false;
    add_line(ct_decide(judgement, CT_FAILED, "the last dump is followed by "), seen);
    return true;
}

void ct_judge_sigusr2(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_sigusr2_expectation *expected = evidence->measured;
    const ct_observation *seen = evidence->seen;
    const ct_fault *signal = evidence->fault;
    bool chose_to_end = seen->end.how == CT_END_EXITED ||
                        (seen->end.how == CT_END_KILLED && seen->end.value == SIGUSR2);
    if (expected->may_end && chose_to_end && !seen->facts.is_built_in)
        ct_decide(judgement, CT_SKIPPED,
                  "the subject ends the process on SIGUSR2, so no call restarts");
    else if (seen->end.how != CT_END_RETURNED)
        ct_describe_end(ct_decide(judgement, CT_FAILED, "expected the process to go on, but it "),
                        seen, seen->end);
    else if (!signal || !signal->handler.serial)
        ct_decide(judgement, CT_ERRED, "the signal was never seen to reach a handler");
    else if (signal->story->calls.count)
        ct_describe_call(ct_decide(judgement, CT_FAILED, "the dump uses the allocator: "),
                         signal->story->calls.items);
    else if (!seen->facts.is_built_in || !judge_dumps(&seen->out.text, expected, judgement))
        ct_decide(judgement, CT_PASSED, "%s", expected->summary);
}
