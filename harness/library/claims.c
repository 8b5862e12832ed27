#include "library/claims.h"

#include "inspect/sanitizers/runtimes.h"
#include "observation/annotate.h"

static bool would_fail_by(ct_clauses clauses, const ct_observation *seen, ct_end end) {
    ct_observation supposed = *seen;
    supposed.end = end;
    return !ct_clauses_pass(&supposed, clauses);
}

static bool would_fail(ct_clauses clauses, ct_stop *stop, ct_end end) {
    if (ct_clauses_find(clauses, CT_CLAUSE_STDOUT) || ct_clauses_find(clauses, CT_CLAUSE_STDERR))
        ct_stop_read_output(stop);
    return would_fail_by(clauses, ct_stop_observation(stop), end);
}

static bool is_failing_at_fault(ct_clauses clauses, const ct_event *fault, ct_stop *stop) {
    const ct_observation *seen = ct_stop_observation(stop);
    const ct_event *first = ct_first_fault(seen);
    const ct_end death = {CT_END_KILLED, fault->signo};
    /* The order saves the most work: one fault usually passes, and many are usually harmless. */
    if (!first || first->serial != fault->serial)
        return ct_stop_signal_is_fatal(stop, fault->signo) && would_fail(clauses, stop, death);
    if (!ct_clauses_find(clauses, CT_CLAUSE_LAST_FAULT) &&
        ct_fault_breaks_clauses(seen, fault, clauses))
        return true;
    return would_fail(clauses, stop, death) && ct_stop_signal_is_fatal(stop, fault->signo);
}

static bool needs_marking(ct_clauses clauses, const ct_event *event, const ct_stop *stop) {
    if (event->kind != CT_EVENT_FAULT || !ct_clauses_find(clauses, CT_CLAUSE_IN_MARKERS))
        return false;
    const ct_event *first = ct_first_fault(ct_stop_observation(stop));
    return ct_clauses_find(clauses, CT_CLAUSE_LAST_FAULT) ||
           (first && first->serial == event->serial);
}

void ct_claims_drive(ct_clauses clauses, const ct_event *event, ct_stop *stop) {
    if (needs_marking(clauses, event, stop))
        ct_stop_read_marking(stop, event);
    for (size_t i = 0; event->kind == CT_EVENT_FAULT && i < clauses.count; i++)
        if (clauses.items[i].kind == CT_CLAUSE_HANDLER)
            ct_stop_watch(stop, clauses.items[i].first);
    if (event->kind == CT_EVENT_STUCK ||
        (event->kind == CT_EVENT_FAULT && is_failing_at_fault(clauses, event, stop)) ||
        (event->kind == CT_EVENT_EXITING && would_fail(clauses, stop, event->end)))
        ct_stop_take_backtrace(stop);
}

void ct_claims_judge(ct_clauses clauses, ct_observation *seen, bool explain,
                     ct_judgement *judgement) {
    unsigned traits = ct_clauses_traits(clauses);
    if (seen->unseen & CT_UNSEEN_EXACT_PC)
        traits |= CT_NEEDS_INSTRUCTION;
    const char *error = traits & CT_NEEDS_INSTRUCTION ? ct_annotate_instructions(seen) : NULL;
    if (!error && (traits & CT_NEEDS_PLACES))
        error = ct_annotate_places(seen);
    if (error)
        ct_observation_fail(seen, error, 0);
    ct_judge_clauses(seen, clauses, judgement);
    if (judgement->verdict == CT_FAIL || judgement->verdict == CT_ERROR || explain) {
        ct_annotate_instructions(seen);
        ct_annotate_places(seen);
        ct_judge_clauses(seen, clauses, judgement);
    }
}

/* Only a bad access has both its final kind and its PC in the headline. */
static bool is_fatal_access(const ct_observation *seen, const ct_finding *finding) {
    return finding->tool == CT_TOOL_ASAN && finding->process == seen->child && !finding->signo &&
           ct_finding_pc(finding);
}

bool ct_claims_may_settle_early(ct_clauses clauses) {
    for (const ct_clause *clause = clauses.items; clause < clauses.items + clauses.count;
         clause++) {
        bool is_harmless = clause->kind == CT_CLAUSE_SANITIZER || clause->kind == CT_CLAUSE_DIES;
        /* A set-up runs before the tripwires are laid. */
        if (clause->kind == CT_CLAUSE_SETUP ||
            (ct_clause_row_of(clause->kind)->judge && !is_harmless))
            return false;
    }
    return ct_linked_runtimes()->asan_always_halts && ct_clauses_find(clauses, CT_CLAUSE_SANITIZER);
}

void ct_claims_lay_tripwires(ct_stop *stop) {
    const ct_runtimes *runtimes = ct_linked_runtimes();
    ct_stop_lay_tripwire(stop, (uintptr_t)runtimes->set_asan_report_callback);
    for (size_t i = 0; i < runtimes->sanitizer_count; i++)
        ct_stop_lay_tripwire(stop, (uintptr_t)runtimes->sanitizers[i].set_death_callback);
}

bool ct_claims_are_settled(ct_clauses clauses, const ct_observation *seen) {
    if (!is_fatal_access(seen, &seen->findings.items[seen->findings.count - 1]))
        return false;
    return !would_fail_by(clauses, seen, (ct_end){CT_END_AT_FINDING, 0});
}
