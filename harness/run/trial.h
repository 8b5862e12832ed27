/* A trial is one run of a subject, and its verdict:
 *
 *     subject + arrangement + stimulus + claims
 *
 * A case is one trial or a series of them. Every one goes through ct_trial_run. */
#ifndef CT_RUN_TRIAL_H
#define CT_RUN_TRIAL_H

#include "judge/verdict.h"
#include "observe/observe.h"

typedef struct ct_trial ct_trial;
typedef struct ct_subject ct_subject;

/* Functions of the subject's own that the user may name. */
typedef enum { CT_HOOK_THREAD_INIT, CT_HOOK_UNINSTALL, CT_HOOK_COUNT } ct_hook;

/* What each kind of subject does in its own way. With these, calling a function in it and starting
 * a thread are the same for all: see run/steering.h. */
typedef struct {
    /* Why it cannot serve the trial, or NULL. */
    const char *(*obstacle)(const ct_trial *trial);
    /* Starts it with the previous action planted, has it install its handlers, and puts in the
     * fault. It may add to the plan and the subscribers. It returns as ct_observe_fork does. */
    bool (*observe)(const ct_trial *trial, ct_plan *plan, ct_subscribers *subscribers,
                    ct_observation *seen);
    /* Finds the functions that the subject's own calls of these names would reach. */
    void (*resolve)(ct_stop *stop, ct_function_search search);
    /* Where a stub lies in it, as a function that returns. */
    uintptr_t (*locate)(const ct_stop *stop, const char *stub);
    void (*prepare_thread)(void); /* run by each thread that a check starts; or NULL */
    bool starts_slowly; /* so a check must not start it a hundred times to learn nothing */
    /* The address of a hook that the subject has; or 0, having ended the run. */
    uintptr_t (*find_hook)(const ct_subject *subject, ct_stop *stop, ct_hook hook);
    /* In the subject: calls the function unless it is NULL, and unloads the subject. Or NULL. */
    void (*unload)(void (*uninstall)(void));
} ct_subject_type;

/* What a trial needs of its subject, beyond what its other fields imply. */
enum {
    CT_NEEDS_INSTALLER = 1,    /* its install function can be called again */
    CT_NEEDS_BARE_SIGNALS = 2, /* no sanitizer stands between the kernel and the handlers */
    CT_NEEDS_LIBC_MALLOC = 4,
    CT_NEEDS_BUILT_IN = 8, /* the handlers are crashtest's own */
};

#define CT_WRAPPED_HANDLERS "a sanitizer stands between kernel and handlers"

/* Runs in which the subject died of a fault, with the default action before it and nobody steering.
 * Every such trial of that subject and crasher would see the same. All zeroes is empty. */
typedef struct {
    const ct_crasher *crasher;
    ct_observation seen;
} ct_shared_run;

typedef CT_ARRAY(ct_shared_run) ct_shared_runs;

struct ct_trial {
    const ct_subject_type *type;
    const ct_subject *subject;
    unsigned needs;

    /* The arrangement: */
    int signo;                        /* the signal under test, or 0 */
    const struct sigaction *previous; /* planted on it before the subject installs its handler */
    bool installs_twice;
    void (*install_built_in)(void);        /* in place of crashtest's fault handlers */
    void (*set_up)(const ct_trial *trial); /* in the child, once the handlers are installed */

    /* The stimulus: */
    const ct_crasher *crasher;
    unsigned repeats; /* how many more times the crasher runs, if the subject survives it */
    void (*body)(const ct_trial *trial); /* in the child, in place of the crasher */
    const void *argument;                /* for set_up and body */

    /* How it is observed: */
    ct_plan plan;
    ct_subscriber subscribers[2];
    bool (*until)(const ct_observation *seen, const ct_event *event); /* true ends the run */
    ct_shared_runs *shared; /* or NULL. With it, `until` must wait for a moved or chained fault */

    ct_claims claims;
    bool is_brief;     /* nobody will read the reason, so a failure gets no names or backtrace */
    bool names_places; /* even in a pass, though that costs more than the run itself */
};

/* All zeroes before the run. */
typedef struct {
    ct_observation seen;
    bool is_shared; /* `seen` belongs to the trial's shared runs */
    ct_judgement judgement;
} ct_trial_result;

/* Returns false, with the verdict decided, once the subject is gone. With ct_forked_body and no
 * body, it first returns true in the child, which goes on with observe/child/child.h. */
bool ct_trial_run(const ct_trial *trial, ct_trial_result *result);

void ct_trial_result_free(ct_trial_result *result);

/* The simplest subject: a copy of this process that runs set_up and body, and installs nothing. */
extern const ct_subject_type ct_forked_body;

#endif
