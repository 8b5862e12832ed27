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
    unsigned repeats; /* how many more times the crasher runs, if the subject survives it */
    bool follows_actions;
    ct_driver driver; /* its context is the trial */
    void *context;

    /* With any of these, the trial cannot be made on a program. */
    bool needs_library;
    bool installs_twice;
    bool stop_at_ready;
    void (*after_install)(const ct_trial *trial);
    void (*body)(const ct_trial *trial); /* runs in place of the crasher */

    ct_observation seen; /* filled in by the run */
};

/* For `previous`. The planted one has SA_SIGINFO. */
extern const struct sigaction ct_default_action, ct_planted_action;

typedef void (*ct_trial_judge)(const ct_trial *trial, ct_judgement *judgement);

/* Runs the child, and decodes the instructions that faulted. */
void ct_trial_run(ct_trial *trial);

/* Judges a trial that has run, explains it if need be, and frees its observation. */
void ct_trial_conclude(ct_trial *trial, ct_trial_judge judge, ct_outcome *outcome);

/* For a case of several trials: takes over `latest`, unless it is a skip and there has been a pass.
 * Returns false for a failure or an error. */
bool ct_trial_keep(ct_outcome *outcome, ct_outcome *latest);

/* These two decide on a skip, and return true, if the trial would show nothing about a handler. */
bool ct_trial_lacks_handler(const ct_trial *trial, ct_judgement *judgement);
bool ct_trial_sanitizer_wraps_handlers(const ct_settings *settings, ct_judgement *judgement);

/* For a driver: whether this is a handler's return to the crasher with the PC moved; and with it
 * moved to anywhere but the next instruction, so that whatever runs next is garbage. */
bool ct_trial_is_moved_resume(const ct_trial *trial, const ct_event *event);
bool ct_trial_is_wild_resume(const ct_trial *trial, const ct_event *event);

/* A driver that ends the run once the subject has dealt with one fault. Its context is the trial.
 */
void ct_trial_end_after_one_round(void *context, const ct_event *event, ct_stop *stop);

/* In the child: runs a crasher's stub where it lies. */
void ct_trial_call_stub(const ct_crasher *crasher);

#endif
