/* The steps of a run that is judged by clauses, around the fork itself. */
#ifndef CT_LIBRARY_CLAIMS_H
#define CT_LIBRARY_CLAIMS_H

#include "judge/clauses.h"
#include "observe/observe.h"

/* For a driver: watches the handlers that the clauses name, looks for markers if they ask, and
 * takes a backtrace if the run is already failing at this stop. */
void ct_claims_drive(ct_clauses clauses, const ct_event *event, ct_stop *stop);

/* Annotates as little as the clauses need, and judges. For a failure or an error, or if `explain`
 * is set, it annotates everything first. */
void ct_claims_judge(ct_clauses clauses, ct_observation *seen, bool explain,
                     ct_judgement *judgement);

/* Whether an ASan finding alone could settle them. Only then are the next two for use. */
bool ct_claims_may_settle_early(ct_clauses clauses);

/* At ready. A body that gives ASan a callback of its own decides for itself how the child ends. */
void ct_claims_lay_tripwires(ct_stop *stop);

/* Whether the latest finding is certain to end the child, and that would settle every clause as a
 * pass. Symbolizing its report would take a hundred times as long as the rest of the run. */
bool ct_claims_are_settled(ct_clauses clauses, const ct_observation *seen);

#endif
