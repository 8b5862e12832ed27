#include "judge/clauses.h"

#include "inspect/signals.h"
#include "judge/describe.h"

#include <inttypes.h>
#include <signal.h>

bool ct_fault_breaks_clauses(const ct_observation *seen, const ct_fault *fault,
                             ct_clauses clauses) {
    const ct_evidence evidence = {seen, clauses, fault, NULL};
    ct_text why = {0};
    bool broken = false;
    for (const ct_clause *clause = clauses.items; clause < clauses.items + clauses.count;
         clause++) {
        const ct_clause_row *row = ct_clause_row_of(clause->kind);
        if ((row->traits & CT_ABOUT_FAULT) && (row->traits & CT_ONE_VALUE) &&
            !(row->traits & CT_ABOUT_RECOVERY))
            broken |= row->judge(&evidence, clause, &why) == CT_BROKEN;
    }
    ct_text_free(&why);
    return broken;
}

/* Settles all the clauses about a fault at once when there is none to judge them on. */
static ct_truth judge_presence_of_fault(const ct_evidence *evidence, ct_text *why) {
    const ct_observation *seen = evidence->seen;
    bool wants_last = ct_clauses_find(evidence->clauses, CT_CLAUSE_LAST_FAULT);
    if (seen->unseen & (wants_last ? CT_UNSEEN_LATER_FAULTS : CT_UNSEEN_FIRST_FAULT)) {
        ct_text_add(why,
                    "the recorder may have missed a fault, as when the body replaces its handlers "
                    "or blocks the signal; it is in use because %s",
                    seen->tracer_obstacle);
        return CT_UNKNOWABLE;
    }
    if (evidence->fault && wants_last && evidence->fault->story->may_have_jumped) {
        ct_text_add(why, CT_MAY_HAVE_JUMPED);
        return CT_UNKNOWABLE;
    }
    if (evidence->fault)
        return CT_HOLDS;
    const ct_clause *signal = ct_clauses_find(evidence->clauses, CT_CLAUSE_SIGNAL);
    if (seen->sent_signal) {
        ct_text_add(why, "%s was never delivered, as when it is blocked or waited for: the child ",
                    ct_signal_name(seen->sent_signal).text);
        ct_describe_end(why, seen, seen->end);
        return CT_BROKEN;
    }
    ct_text_add(why, "expected %s, but there was no fault%s: the child ",
                signal ? ct_signal_name(ct_clause_number(signal)).text : "a fault",
                ct_first_fault(seen) ? " that was not recovered from" : "");
    ct_describe_end(why, seen, evidence->seen->end);
    return CT_BROKEN;
}

typedef struct {
    ct_text said[CT_UNJUDGED + 1];
    bool any[CT_UNJUDGED + 1];
    ct_text latest;
} tally;

static ct_truth count(tally *truths, ct_truth truth) {
    ct_text *said = &truths->said[truth];
    if (truths->latest.size)
        ct_text_add(said, "%s%s", said->size ? "; " : "", truths->latest.data);
    said->failed |= truths->latest.failed;
    truths->any[truth] = true;
    ct_text_truncate(&truths->latest, 0);
    return truth;
}

static void judge_each(const ct_evidence *evidence, tally *truths) {
    ct_clauses clauses = evidence->clauses;
    bool has_fault = (ct_clauses_traits(clauses) & CT_ABOUT_FAULT) &&
                     count(truths, judge_presence_of_fault(evidence, &truths->latest)) == CT_HOLDS;
    for (const ct_clause *clause = clauses.items; clause < clauses.items + clauses.count;
         clause++) {
        const ct_clause_row *row = ct_clause_row_of(clause->kind);
        if (!row->judge || (!has_fault && (row->traits & CT_ABOUT_FAULT)))
            continue;
        bool is_blind =
            (row->traits & CT_NEEDS_MEMORY) && (evidence->seen->unseen & CT_UNSEEN_MEMORY);
        if (is_blind && !truths->any[CT_UNKNOWABLE])
            ct_text_add(&truths->latest, CT_CANNOT_READ);
        count(truths, is_blind ? CT_UNKNOWABLE : row->judge(evidence, clause, &truths->latest));
    }
}

static void add_summary(const ct_evidence *evidence, ct_text *reason) {
    if (evidence->fault) {
        ct_describe_fault(reason, evidence->fault);
        ct_text_add(reason, "; ");
    }
    if (ct_clauses_find(evidence->clauses, CT_CLAUSE_FAULTS))
        ct_text_add(reason, "faults counted: %" PRIu64 "; ", evidence->seen->fault_count);
    CT_EACH (finding, &evidence->seen->findings) {
        ct_describe_finding(reason, finding);
        ct_text_add(reason, "; ");
    }
    ct_text_add(reason, "the child ");
    ct_describe_end(reason, evidence->seen, evidence->seen->end);
}

static void add_trap_hint(const ct_evidence *evidence, ct_text *reason) {
    const ct_fault *fault = evidence->fault;
    const ct_clause *signal = ct_clauses_find(evidence->clauses, CT_CLAUSE_SIGNAL);
    if (fault && fault->signo == CT_COMPILERS_TRAP &&
        ct_instruction_is_trap(fault->bytes, fault->byte_count) &&
        !(signal && ct_clause_number(signal) == CT_COMPILERS_TRAP))
        ct_text_add(reason, ". UBSan in trap mode, or the optimiser, may have turned a deliberate "
                            "fault into this trap: mark its function CT_NO_SANITIZE");
}

void ct_judge_clauses(const ct_evidence *evidence, ct_judgement *judgement) {
    tally truths = {0};
    judge_each(evidence, &truths);
    if (truths.any[CT_UNJUDGED] || truths.said[CT_BROKEN].failed) {
        ct_decide(judgement, CT_ERRED, "out of memory or time while judging");
    } else if (truths.any[CT_BROKEN]) {
        add_trap_hint(evidence, ct_decide(judgement, CT_FAILED, "%s",
                                          ct_text_string(&truths.said[CT_BROKEN])));
    } else if (truths.any[CT_UNKNOWABLE]) {
        ct_decide(judgement, CT_SKIPPED, "%s", ct_text_string(&truths.said[CT_UNKNOWABLE]));
    } else {
        add_summary(evidence, ct_decide(judgement, CT_PASSED, "%s", ""));
    }
    for (size_t i = 0; i < CT_COUNT(truths.said); i++)
        ct_text_free(&truths.said[i]);
    ct_text_free(&truths.latest);
}
