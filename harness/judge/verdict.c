#include "judge/verdict.h"

#include "inspect/signals.h"
#include "judge/clause_table.h"
#include "judge/describe.h"
#include "judge/promise.h"
#include "judge/rules.h"

#include <inttypes.h>

const ct_fault *ct_judged_fault(const ct_observation *seen, ct_clauses clauses) {
    return ct_clauses_find(clauses, CT_CLAUSE_LAST_FAULT) ? ct_fatal_fault(seen)
                                                          : ct_first_fault(seen);
}

void ct_judge_nothing_more(const ct_evidence *evidence, ct_judgement *judgement) {
    ct_describe_end(ct_decide(judgement, CT_PASSED, "the child "), evidence->seen,
                    evidence->seen->end);
}

static void describe_setup_end(ct_text *reason, const ct_observation *seen) {
    ct_describe_end(reason, seen, seen->end);
    if (ct_latest_fault(seen)) {
        ct_text_add(reason, ", after ");
        ct_describe_fault(reason, ct_latest_fault(seen));
    }
}

/* This and the next two return true if they have decided the verdict. */
static bool judge_start(const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    const ct_finding *finding = seen->findings.count ? &seen->findings.items[0] : NULL;
    if (seen->error[0])
        ct_decide(judgement, CT_ERRED, "%s", seen->error);
    else if (seen->tracer_obstacle && !seen->is_recorded)
        ct_decide(judgement, CT_SKIPPED, "this needs the tracer, and %s", seen->tracer_obstacle);
    else if (finding && finding->in_setup && !finding->signo)
        ct_describe_finding(ct_decide(judgement, CT_ERRED, "during the set-up, "), finding);
    else if ((seen->unseen & CT_UNSEEN_OWN_COURSE) && !ct_clauses_matcher(evidence->clauses))
        ct_decide(judgement, CT_SKIPPED,
                  "a handler that the body installed chained to the recorder's, or ran on its "
                  "stack: install it in the set-up. The recorder is in use because %s",
                  seen->tracer_obstacle);
    else if (ct_was_given_up(seen))
        ct_decide(judgement, CT_SKIPPED, "%s", seen->note.obstacle);
    else if (!seen->ready)
        describe_setup_end(ct_decide(judgement, CT_ERRED, "the set-up did not finish: the child "),
                           seen);
    return judgement->verdict != CT_UNDECIDED;
}

static bool judge_handlers_presence(int signo, const ct_observation *seen,
                                    ct_judgement *judgement) {
    ct_name signal = ct_signal_name(signo);
    if (!seen->facts.has_handler && seen->facts.is_built_in)
        ct_fail(judgement, CT_CAUSE_NOT_INSTALLED,
                "the install succeeded, but installed no handler for %s", signal.text);
    else if (!seen->facts.has_handler)
        ct_decide(judgement, CT_SKIPPED, CT_NO_HANDLER, signal.text);
    else if (seen->facts.is_left_blocked)
        ct_fail(judgement, CT_CAUSE_THREAD_MASKS,
                "the install leaves %s blocked, so a fault kills with no handler run", signal.text);
    else if (seen->blocked_signal)
        ct_decide(judgement, CT_SKIPPED, "no handler can run: name another thread with --thread");
    return judgement->verdict != CT_UNDECIDED;
}

/* Two kinds of fault are hard on a handler, whichever check they serve. */
static ct_cause circumstance_of(const ct_claims *claims, const ct_fault *fault) {
    if (claims->circumstance || !claims->promised || !fault)
        return claims->circumstance;
    if (claims->promised->address == CT_ADDRESS_NEAR_SP)
        return CT_CAUSE_AFTER_OVERFLOW;
    /* A check that the program has turned on gives no address, and stays on in the handler. */
    return fault->signo == SIGBUS && fault->code == BUS_ADRALN && !fault->address
               ? CT_CAUSE_AFTER_MISALIGNMENT
               : CT_CAUSE_UNNAMED;
}

static bool judge_standing_rules(const ct_claims *claims, const ct_evidence *evidence,
                                 ct_judgement *judgement) {
    if (ct_judge_escape(evidence->seen, judgement) || ct_judge_findings(evidence, judgement))
        return true;
    if (!ct_judge_conduct(evidence, judgement))
        return false;
    ct_narrow_cause(judgement, circumstance_of(claims, evidence->fault));
    if (claims->is_control) {
        *judgement = (ct_judgement){.verdict = CT_SKIPPED, .reason = judgement->reason};
        ct_text_add(&judgement->reason, ". The handler does so anyway, as other cases show");
    }
    return true;
}

static void decide(const ct_claims *claims, const ct_evidence *evidence, ct_judgement *judgement) {
    const ct_observation *seen = evidence->seen;
    if (judge_start(evidence, judgement) ||
        (claims->handled_signal &&
         judge_handlers_presence(claims->handled_signal, seen, judgement)) ||
        judge_standing_rules(claims, evidence, judgement) ||
        (claims->promised && ct_judge_promise(seen, claims->promised, judgement)))
        return;
    if (claims->must_be_unclaimed && ct_is_claimed_by_subject(seen))
        ct_decide(judgement, CT_SKIPPED,
                  "the subject recovers from every %s that was tried, so it passes none on",
                  ct_signal_name(evidence->fault->signo).text);
    else if (claims->judge)
        claims->judge(evidence, judgement);
    if (judgement->verdict == CT_PASSED)
        ct_judge_blind_spots(evidence, judgement);
}

static void add_notes(const ct_observation *seen, ct_judgement *judgement) {
    ct_text *reason = &judgement->reason;
    const ct_fault *nested = ct_first_own_fault(seen);
    if (nested && judgement->verdict == CT_PASSED) {
        ct_text_add(reason, " (a handler %s a fault of its own: ",
                    nested->outcome == CT_FATAL ? "caught" : "recovered from");
        ct_describe_fault(reason, nested);
        ct_text_add(reason, ")");
    }
    if (seen->blocked_signal)
        ct_text_add(reason,
                    " (the thread has %s blocked, so a real fault kills with no handler run)",
                    ct_signal_name(seen->blocked_signal).text);
    if (seen->unmade_calls && judgement->verdict != CT_ERRED)
        ct_text_add(reason, " (the call that was to fail was never made: %s)", seen->unmade_calls);
    if (seen->out.dropped + seen->err.dropped)
        ct_text_add(reason,
                    " (the output was cut: %" PRIu64 " bytes past the cap of 1 MiB were dropped)",
                    seen->out.dropped + seen->err.dropped);
}

void ct_judge_case(const ct_claims *claims, const ct_observation *seen, ct_judgement *judgement) {
    const ct_evidence evidence = {seen, claims->clauses, ct_judged_fault(seen, claims->clauses),
                                  claims->measured};
    judgement->verdict = CT_UNDECIDED;
    decide(claims, &evidence, judgement);
    add_notes(seen, judgement);
    ct_judgement_seal(judgement);
}
