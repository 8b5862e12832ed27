#include "judge/clauses.h"

#include "inspect/signals.h"
#include "judge/describe.h"
#include "judge/rules.h"

#include <inttypes.h>
#include <signal.h>

const ct_event *ct_judged_fault(const ct_observation *seen, ct_clauses clauses) {
    return ct_clauses_find(clauses, CT_CLAUSE_LAST_FAULT) ? ct_fatal_fault(seen)
                                                          : ct_first_fault(seen);
}

bool ct_fault_breaks_clauses(const ct_observation *seen, const ct_event *fault,
                             ct_clauses clauses) {
    const ct_evidence evidence = {seen, clauses, fault, seen->end};
    ct_text why = {0};
    bool broken = false;
    for (const ct_clause *clause = clauses.items; clause < clauses.items + clauses.count;
         clause++) {
        const ct_clause_row *row = ct_clause_row_of(clause->kind);
        if ((row->traits & CT_ABOUT_FAULT) && (row->traits & CT_ONE_VALUE))
            broken |= row->judge(&evidence, clause, &why) == CT_BROKEN;
    }
    ct_text_free(&why);
    return broken;
}

static bool judge_unexpected_finding(const ct_evidence *evidence, ct_judgement *judgement) {
    CT_EACH (finding, &evidence->seen->findings) {
        bool is_expected = finding->signo != 0;
        for (size_t i = 0; i < evidence->clauses.count; i++)
            is_expected |= ct_clause_expects_finding(&evidence->clauses.items[i], finding);
        if (is_expected)
            continue;
        ct_fail_by_finding(finding, judgement);
        const ct_clause *wanted = ct_clauses_find(evidence->clauses, CT_CLAUSE_SANITIZER);
        if (wanted) {
            ct_text_add(&judgement->reason, "; the one expected matches \"");
            ct_text_add_printable(&judgement->reason, ct_clause_string(wanted),
                                  strlen(ct_clause_string(wanted)));
            ct_text_add(&judgement->reason, "\"");
        }
        return true;
    }
    return false;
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
    if (evidence->fault)
        return CT_HOLDS;
    const ct_clause *signal = ct_clauses_find(evidence->clauses, CT_CLAUSE_SIGNAL);
    ct_text_add(why, "expected %s, but there was no fault%s: the child ",
                signal ? ct_signal_name(ct_clause_number(signal)).text : "a fault",
                ct_first_fault(seen) ? " that was not recovered from" : "");
    ct_describe_end(why, seen, evidence->end);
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
        if (row->judge && (has_fault || !(row->traits & CT_ABOUT_FAULT)))
            count(truths, row->judge(evidence, clause, &truths->latest));
    }
}

static void add_summary(const ct_evidence *evidence, ct_text *reason) {
    if (evidence->fault) {
        ct_describe_fault(reason, evidence->fault);
        ct_text_add(reason, "; ");
    }
    CT_EACH (finding, &evidence->seen->findings) {
        ct_describe_finding(reason, finding);
        ct_text_add(reason, "; ");
    }
    ct_text_add(reason, "the child ");
    ct_describe_end(reason, evidence->seen, evidence->end);
}

static void add_trap_hint(const ct_evidence *evidence, ct_text *reason) {
    const ct_event *fault = evidence->fault;
    const ct_clause *signal = ct_clauses_find(evidence->clauses, CT_CLAUSE_SIGNAL);
    if (fault && fault->signo == SIGILL && strncmp(fault->instruction.text, "ud", 2) == 0 &&
        !(signal && ct_clause_number(signal) == SIGILL))
        ct_text_add(reason, ". UBSan in trap mode, or the optimiser, may have turned a deliberate "
                            "fault into this trap: mark its function CT_NO_SANITIZE");
}

static void judge_claims(const ct_evidence *evidence, ct_judgement *judgement) {
    tally truths = {0};
    judge_each(evidence, &truths);
    if (truths.any[CT_UNJUDGED] || truths.said[CT_BROKEN].failed) {
        ct_decide(judgement, CT_ERROR, "out of memory or time while judging");
    } else if (truths.any[CT_BROKEN]) {
        add_trap_hint(evidence,
                      ct_decide(judgement, CT_FAIL, "%s", ct_text_string(&truths.said[CT_BROKEN])));
    } else if (truths.any[CT_UNKNOWABLE]) {
        ct_decide(judgement, CT_SKIP, "%s", ct_text_string(&truths.said[CT_UNKNOWABLE]));
    } else {
        judgement->verdict = CT_PASS;
    }
    for (size_t i = 0; i < CT_COUNT(truths.said); i++)
        ct_text_free(&truths.said[i]);
    ct_text_free(&truths.latest);
}

static bool judge_escape(const ct_observation *seen, ct_judgement *judgement) {
    if (seen->end.how == CT_END_ESCAPED)
        ct_text_add_printable(ct_decide(judgement, CT_FAIL, "%s", ""), seen->remark,
                              strlen(seen->remark));
    return seen->end.how == CT_END_ESCAPED;
}

/* It gives a pass no reason. */
static void decide(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    if (!ct_judge_start(seen, judgement) && !judge_escape(seen, judgement) &&
        !judge_unexpected_finding(evidence, judgement) && !ct_judge_progress(seen, judgement))
        judge_claims(evidence, judgement);
    ct_judge_missed_findings(seen, judgement);
}

static ct_evidence evidence_of(const ct_observation *seen, ct_clauses clauses) {
    return (ct_evidence){seen, clauses, ct_judged_fault(seen, clauses), seen->end};
}

bool ct_clauses_pass(const ct_observation *seen, ct_clauses clauses) {
    const ct_evidence evidence = evidence_of(seen, clauses);
    ct_judgement judgement = {.verdict = CT_ERROR};
    decide(&evidence, &judgement);
    ct_text_free(&judgement.reason);
    return judgement.verdict == CT_PASS;
}

void ct_judge_clauses(const ct_observation *seen, ct_clauses clauses, ct_judgement *judgement) {
    const ct_evidence evidence = evidence_of(seen, clauses);
    decide(&evidence, judgement);
    if (judgement->verdict == CT_PASS)
        add_summary(&evidence, ct_decide(judgement, CT_PASS, "%s", ""));
    uint64_t dropped = seen->out.dropped + seen->err.dropped;
    if (dropped)
        ct_text_add(&judgement->reason,
                    " (the output was cut: %" PRIu64 " bytes past the cap of 1 MiB were dropped)",
                    dropped);
}
