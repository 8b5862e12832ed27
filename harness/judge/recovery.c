#include "judge/recovery.h"

#include "judge/describe.h"

#include <inttypes.h>

static const struct {
    const char *name;
    ct_fault_outcome outcome;
} recoveries[] = {
    [CT_RECOVERY_NEXT] = {"next", CT_NEXT},
    [CT_RECOVERY_RETRY] = {"retry", CT_RETRY},
    [CT_RECOVERY_REDIRECT] = {"redirect", CT_REDIRECT},
    [CT_RECOVERY_JUMP] = {"jump", CT_JUMP},
};

const char *ct_recovery_name(int recovery) {
    return (size_t)recovery < CT_COUNT(recoveries) ? recoveries[recovery].name : NULL;
}

/* The delivery that the thread went on from, or NULL. */
static const ct_fault *recovered(const ct_evidence *evidence) {
    const ct_fault *last = ct_story_last(evidence->fault->story);
    bool is_guessed = last->outcome == CT_JUMP && (evidence->seen->unseen & CT_UNSEEN_WHILE_LENT);
    return last->handler.serial && last->outcome != CT_FATAL && !is_guessed ? last : NULL;
}

static bool is_out_of_sight(const ct_evidence *evidence, ct_text *why) {
    if (recovered(evidence))
        return false;
    if (evidence->fault->story->may_have_jumped)
        ct_text_add(why, CT_MAY_HAVE_JUMPED);
    else if (evidence->seen->unseen & CT_UNSEEN_WHILE_LENT)
        ct_text_add(why, CT_RAN_WHILE_LENT);
    return why->size > 0;
}

static ct_truth but_saw(const ct_evidence *evidence, ct_text *why) {
    const ct_fault *last = recovered(evidence);
    ct_text_add(why, ", but after ");
    ct_describe_fault(why, evidence->fault);
    if (!last) {
        ct_text_add(why, evidence->fault->handler.serial ? " the thread never went on: the child "
                                                         : " no handler ran: the child ");
        ct_describe_end(why, evidence->seen, evidence->seen->end);
        return CT_BROKEN;
    }
    for (int i = CT_RECOVERY_NEXT; ct_recovery_name(i); i++)
        if (recoveries[i].outcome == last->outcome)
            ct_text_add(why, " the recovery was %s", recoveries[i].name);
    const ct_place *place = last->outcome == CT_JUMP ? &last->landing : &last->resumed.at;
    if (place->pc) {
        ct_text_add(why, ", to ");
        ct_describe_place(why, place);
    }
    return CT_BROKEN;
}

ct_truth ct_judge_recovery(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    const ct_fault *last = recovered(evidence);
    if (last && last->outcome == recoveries[clause->first].outcome)
        return CT_HOLDS;
    if (is_out_of_sight(evidence, why))
        return CT_UNKNOWABLE;
    ct_text_add(why, "expected the recovery to be %s", recoveries[clause->first].name);
    return but_saw(evidence, why);
}

ct_truth ct_judge_resumes_in(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    const ct_fault *last = recovered(evidence);
    const ct_place *place = !last                      ? NULL
                            : last->outcome == CT_JUMP ? &last->landing
                                                       : &last->resumed.at;
    if (place && (ct_function_is(place->where.function, ct_clause_string(clause)) ||
                  ct_function_is(place->where.inlined, ct_clause_string(clause))))
        return CT_HOLDS;
    if (is_out_of_sight(evidence, why))
        return CT_UNKNOWABLE;
    if (place && !place->pc) {
        ct_text_add(why, "the handler was left by a jump, and crashtest sees where one lands only "
                         "if it is a longjmp");
        return CT_UNKNOWABLE;
    }
    ct_describe_quoted(why, "expected the thread to resume in ", ct_clause_string(clause));
    but_saw(evidence, why);
    ct_text_add(why, "%s", place && !place->where.function ? ", which has no symbol" : "");
    return CT_BROKEN;
}

ct_truth ct_judge_fault_count(const ct_evidence *evidence, const ct_clause *clause, ct_text *why) {
    uint64_t count = evidence->seen->fault_count;
    if (count <= clause->second && (evidence->seen->unseen & CT_UNSEEN_WHILE_LENT)) {
        ct_text_add(why, CT_RAN_WHILE_LENT);
        return CT_UNKNOWABLE;
    }
    if (count >= clause->first && count <= clause->second)
        return CT_HOLDS;
    ct_text_add(why, "expected %" PRIuPTR, clause->first);
    if (clause->second != clause->first)
        ct_text_add(why, " to %" PRIuPTR, clause->second);
    ct_text_add(why, " fault%s, but counted %" PRIu64, clause->second == 1 ? "" : "s", count);
    return CT_BROKEN;
}
