/* A trial: one child, in which the subject installs its handlers and then meets a fault. */
#ifndef CT_CHECKS_TRIAL_H
#define CT_CHECKS_TRIAL_H

#include "checks/case.h"
#include "observe/observe.h"

#include <signal.h>

typedef struct ct_trial ct_trial;

struct ct_trial {
    const ct_case *of;
    const ct_settings *settings;
    const struct sigaction *previous; /* planted on the case's signal before the subject loads */
    const ct_crasher *crasher;
    void (*body)(const ct_trial *trial); /* runs in place of the crasher */
    bool stop_at_ready;
    ct_driver driver; /* its context is the trial */
    void *context;
    ct_observation seen; /* filled in by the run */
};

typedef void (*ct_trial_judge)(const ct_trial *trial, ct_judgement *judgement);

/* Runs the child, and decodes the instructions that faulted. */
void ct_trial_run(ct_trial *trial);

/* Judges a trial that has run, explains it if need be, and frees its observation. */
void ct_trial_conclude(ct_trial *trial, ct_trial_judge judge, ct_outcome *outcome);

/* For a judge: decides, and returns true, if the trial shows nothing about a handler. */
bool ct_trial_lacks_handler(const ct_trial *trial, ct_judgement *judgement);

/* For a driver: whether this is a handler's return to the code that faulted, with the PC moved.
 * Whatever runs after that may be garbage. */
bool ct_trial_is_moved_resume(const ct_trial *trial, const ct_event *event);

#endif
