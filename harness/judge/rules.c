#include "judge/rules.h"

#include "inspect/signals.h"
#include "judge/describe.h"

bool ct_judge_start(const ct_observation *seen, ct_judgement *judgement) {
    if (seen->error[0]) {
        ct_decide(judgement, CT_ERROR, "%s", seen->error);
        return true;
    }
    if (seen->tracer_obstacle && !seen->is_recorded) {
        ct_decide(judgement, CT_SKIP, "this needs the tracer, and %s", seen->tracer_obstacle);
        return true;
    }
    const ct_finding *finding = seen->findings.count ? &seen->findings.items[0] : NULL;
    if (finding && finding->in_setup && !finding->signo) {
        ct_describe_finding(ct_decide(judgement, CT_ERROR, "during the set-up, "), finding);
        return true;
    }
    if (seen->unseen & CT_UNSEEN_OWN_COURSE) {
        ct_decide(judgement, CT_SKIP,
                  "a handler that the body installed chained to the recorder's, or ran on its "
                  "stack: install it in the set-up. The recorder is in use because %s",
                  seen->tracer_obstacle);
        return true;
    }
    if (seen->ready)
        return false;
    if (seen->is_program) {
        ct_describe_end(ct_decide(judgement, CT_ERROR, "the fault never went in: the program "),
                        seen, seen->end);
        ct_text_add(&judgement->reason, " before it was ready");
        return true;
    }
    ct_text *reason = ct_decide(judgement, CT_ERROR, "the set-up did not finish: the child ");
    ct_describe_end(reason, seen, seen->end);
    const ct_event *fault = ct_last_event(seen, CT_EVENT_FAULT);
    if (fault) {
        ct_text_add(reason, ", after ");
        ct_describe_fault(reason, fault);
    }
    return true;
}

static void judge_hang(const ct_observation *seen, ct_judgement *judgement) {
    ct_text *reason = ct_decide(judgement, CT_FAIL, "hang: the child ");
    ct_describe_end(reason, seen, seen->end);
    const ct_event *shown = NULL;
    for (const ct_event *stuck = NULL; (stuck = ct_event_next(seen, stuck, CT_EVENT_STUCK));)
        if (!shown || (stuck->fault && !shown->fault))
            shown = stuck;
    if (shown) {
        ct_text_add(reason, ", ");
        ct_describe_event(reason, seen, shown);
    }
    ct_text_add(reason, "%s", seen->is_deadlocked ? "" : " (timeout)");
}

bool ct_judge_progress(const ct_observation *seen, ct_judgement *judgement) {
    const ct_event *fault = ct_last_event(seen, CT_EVENT_FAULT);
    if (seen->end.how == CT_END_TIMEOUT) {
        judge_hang(seen, judgement);
    } else if (fault && seen->end.how == CT_END_FAULT_LOOP) {
        ct_text *reason = ct_decide(judgement, CT_FAIL, "fault loop: ");
        ct_describe_fault(reason, fault);
        ct_text_add(reason, ct_is_sent(fault->code)
                                ? " arrives again each time the handler returns. Restore the "
                                  "default action before raising the signal again"
                                : " strikes again each time the handler returns. A handler must "
                                  "mend the cause, move the PC or end the process");
    } else if (fault && seen->end.how == CT_END_RECURSION) {
        ct_text *reason = ct_decide(judgement, CT_FAIL, "runaway recursion: ");
        ct_describe_fault(reason, fault);
        ct_text_add(reason, " enters the handler again and again from inside it");
    } else {
        return false;
    }
    return true;
}

void ct_fail_by_finding(const ct_finding *finding, ct_judgement *judgement) {
    ct_text *reason = ct_decide(judgement, CT_FAIL, "unexpected finding: ");
    ct_describe_finding(reason, finding);
    if (finding->tool == CT_TOOL_UBSAN)
        ct_text_add(reason, ". If UBSan is stopping a deliberate fault, mark the function that "
                            "holds it CT_NO_SANITIZE");
}

bool ct_judge_findings(const ct_observation *seen, ct_judgement *judgement) {
    CT_EACH (finding, &seen->findings) {
        if (!finding->signo) {
            ct_fail_by_finding(finding, judgement);
            return true;
        }
    }
    return false;
}

void ct_judge_missed_findings(const ct_observation *seen, ct_judgement *judgement) {
    if (judgement->verdict == CT_PASS && seen->findings_missed)
        ct_decide(judgement, CT_SKIP, "a sanitizer's finding may have been missed, because %s",
                  seen->findings_missed);
}
