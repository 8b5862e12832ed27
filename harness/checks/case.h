/* A case: one named check that the command can list, select and run. */
#ifndef CT_CHECKS_CASE_H
#define CT_CHECKS_CASE_H

#include "checks/command.h"
#include "judge/outcome.h"

/* Whose handlers are checked. All NULL means the project's own. */
typedef struct {
    const char *library;
    const char *symbol;
    ct_command command;
    ct_readiness ready; /* of the command */
} ct_subject;

typedef struct {
    ct_subject subject;
    ct_subject copy, copy_swap; /* routines for the copy mode, by library and symbol */
    int timeout_ms;
    bool verbose;
    const char *sysfs; /* where GPUs are looked for; NULL for /sys */
    const int *cancel_fd;
    void (*progress)(void *context, size_t done, size_t total); /* may be NULL */
    void *progress_context;
} ct_settings;

static inline bool ct_names_copy_routine(const ct_settings *settings) {
    return settings->copy.library || settings->copy_swap.library;
}

typedef struct ct_case ct_case;
typedef void (*ct_case_run)(const ct_case *self, const ct_settings *settings, ct_outcome *outcome);

struct ct_case {
    char *name; /* "MODE/NAME" */
    const char *summary;
    ct_case_run run;
    int signo;                 /* of its mode, or 0 */
    const void *data;          /* for `run` */
    const char *known_failure; /* why it is expected to fail, or NULL */
    const char *suite;         /* the file of a suite's scenario, or NULL */
    const char *name_in_suite; /* its name without the file's in front */
};

typedef CT_ARRAY(ct_case) ct_cases;

/* Adds `row` under the name MODE/NAME. These two return false when memory runs out. */
bool ct_cases_add(ct_cases *cases, const char *mode, const char *name, ct_case row);

/* Adds every built-in case, mode by mode. */
bool ct_cases_add_built_in(ct_cases *cases);

void ct_cases_free(ct_cases *cases);

#endif
