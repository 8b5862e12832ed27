/* What clauses need while the subject runs: breakpoints on the handlers that they name, a look for
 * markers, a backtrace where the run is already failing, and an early end at an expected finding.
 */
#ifndef CT_RUN_CLAUSE_WATCH_H
#define CT_RUN_CLAUSE_WATCH_H

#include "judge/verdict.h"
#include "observe/observe.h"
#include "observe/steering/steering.h"
#include "observe/subscribers/watch.h"

typedef struct {
    const ct_claims *claims;
    ct_watch handlers;
    ct_second_fault_plan second_fault;
    ct_failing_calls failing_calls;
    bool may_settle_early;
    size_t findings_seen;
    uint64_t faults_seen;
} ct_clause_watch;

/* Adds to the plan and the subscribers what the trial's clauses ask for. */
void ct_clause_watch_open(ct_clause_watch *watch, const ct_claims *claims, bool wants_whole_reports,
                          ct_plan *plan, ct_subscribers *subscribers);
void ct_clause_watch_close(ct_clause_watch *watch);

/* In the child: opens the input that a clause names, from this folder or with NULL the current one.
 * It escapes if it cannot. */
void ct_take_input(ct_clauses clauses, const char *folder);

#endif
