/* A scenario: a program, perhaps a fault to put into it, and what should come of that. It is the
 * case behind `crashtest run`, and behind each entry of a suite. */
#ifndef CT_SCENARIO_SCENARIO_H
#define CT_SCENARIO_SCENARIO_H

#include "run/case.h"
#include "scenario/expect_file.h"

/* The first word of a ct_handler clause, until a run has looked its name up. */
enum { CT_UNRESOLVED_HANDLER = 1 };

/* It owns its two arrays and the globs, and borrows every other string. */
typedef struct {
    ct_command command;
    const ct_crasher *crasher; /* or NULL, for a program that is to crash by itself */
    const char *at;            /* the function in which its fault happens, or NULL */
    int sent_signal;           /* in place of a crasher, or 0 */
    ct_readiness ready;
    bool names_readiness;
    CT_ARRAY(ct_clause)
    clauses; /* a ct_handler clause has the function's name as its second word */
    CT_ARRAY(ct_file_claim) files;
    const char *artifacts; /* or NULL */
    int timeout_ms;        /* or 0, for the run's */
    const char *skip;      /* if not NULL, why it is not run */
    const char *refusal;   /* if not NULL, what is wrong with one of its values */
} ct_scenario;

/* Adds the clauses that go without saying, and checks the whole. Returns false, with the cause in
 * `why`, if it cannot be run. Call it once, before it is run. */
bool ct_scenario_complete(ct_scenario *scenario, ct_text *why);

/* Whether another run at the same time could write a file that this one would take for its own. */
bool ct_scenario_must_run_alone(const ct_scenario *scenario);

/* The case borrows the scenario, and takes over the name. */
ct_case ct_scenario_case(const ct_scenario *scenario, char *name);

void ct_scenario_free(ct_scenario *scenario);

#endif
