/* ct_reexec: how a fresh execution of the test program finds its assertion.
 *
 * Both executions name a run by its place in the code and its turn there. On its way, the fresh one
 * is told what came of the earlier runs in place of making them again. */
#ifndef CT_LIBRARY_REPLAY_H
#define CT_LIBRARY_REPLAY_H

#include "library/result.h"

typedef struct {
    uint64_t place;
    uint64_t turn;
} ct_run_name;

/* Call these with the lock held. */

/* For a run with ct_reexec. `code` is a hash of its caller and body that any execution agrees on.
 */
ct_run_name ct_replay_name(uintptr_t code, ct_clauses clauses);

/* For a statement without it. A forked ct_run has no name: it is always made again, since its
 * caller may look at anything. */
ct_run_name ct_replay_name_forked(void);

/* Whether this is such an execution, and the run is an earlier one, whose result is now filled in.
 */
bool ct_replay_skips(ct_run_name name, ct_result *result);

/* Makes the trial's subject a fresh execution, and runs it. It returns as ct_trial_run does. */
bool ct_replay_run(ct_trial trial, ct_run_name name, ct_result *result);

/* Keeps a result for later executions. This one is called without the lock. */
void ct_replay_remember(ct_run_name name, bool is_statement, const ct_result *result);

#endif
