/* A case: one named check that the command can list, select and run. */
#ifndef CT_RUN_CASE_H
#define CT_RUN_CASE_H

#include "judge/outcome.h"
#include "run/subject.h"

typedef struct {
    ct_subject subject;
    ct_subject copy, copy_swap; /* routines for the copy mode, by library and symbol */
    int timeout_ms;
    bool verbose;
    const char *sysfs;      /* where GPUs are looked for; NULL for /sys */
    uint64_t unhandled;     /* the signals that the subject is known to have no handler for */
    ct_shared_runs *shared; /* among the cases of one worker; or NULL */
    const int *cancel_fd;
    void (*progress)(void *context, size_t done, size_t total); /* may be NULL */
    void *progress_context;
} ct_settings;

static inline bool ct_names_copy_routine(const ct_settings *settings) {
    return settings->copy.library || settings->copy_swap.library;
}

typedef struct ct_case ct_case;

struct ct_case {
    char *name; /* "MODE/NAME" */
    const char *summary;
    void (*run)(const ct_case *self, const ct_settings *settings, ct_outcome *outcome);
    int signo;                 /* of its mode, or 0 */
    const void *data;          /* for `run` */
    const char *known_failure; /* why it is expected to fail, or NULL */
    const char *suite;         /* the file of a suite's scenario, or NULL */
    const char *name_in_suite; /* its name without the file's in front */
    bool shares_runs;          /* with the others of its signal that say so */
};

typedef CT_ARRAY(ct_case) ct_cases;

/* Adds `row` under the name MODE/NAME. Returns false when memory runs out. */
bool ct_cases_add(ct_cases *cases, const char *mode, const char *name, ct_case row);
void ct_cases_free(ct_cases *cases);

/* Fills in what the settings say: the timeout, and unless the trial has a type, the subject. */
ct_trial ct_trial_with(const ct_settings *settings, ct_trial trial);

/* Decides the outcome, with no run, if the subject is known to have no handler for the signal. */
bool ct_skip_if_unhandled(const ct_settings *settings, int signo, ct_outcome *outcome);

/* Replaces the outcome by a trial's verdict and timeline, with an account of it where one is due.
 * It frees the result. */
void ct_outcome_take(ct_outcome *outcome, ct_trial_result *result, bool always_explains);

/* Runs a trial, and replaces the outcome by its own. */
void ct_try(ct_trial trial, ct_outcome *outcome);

#endif
