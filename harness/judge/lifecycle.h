/* The judges of threads, uninstalling and unloading. The comments name the type of `measured`. No
 * fault was promised. */
#ifndef CT_JUDGE_LIFECYCLE_H
#define CT_JUDGE_LIFECYCLE_H

#include "judge/judgement.h"
#include "observation/action.h"

ct_judge ct_judge_fresh_thread; /* size_t: how many allocating functions were watched */

typedef struct {
    int signo;
    bool is_taken;
    unsigned threads;   /* besides the one that installed, or was to fault */
    unsigned unsettled; /* those that had not yet run for long enough to tell */
    unsigned blocking;
    char name[16]; /* of the first that blocks the signal */
} ct_thread_masks;

ct_judge ct_judge_thread_masks; /* ct_thread_masks */

/* The late one is set up while the exiting one is at its very end. */
enum { CT_FIRST_THREAD, CT_EXITING_THREAD, CT_STAYING_THREAD, CT_LATE_THREAD, CT_THREAD_ROLES };

typedef struct {
    stack_t stacks[CT_THREAD_ROLES]; /* of size 0 for none */
    stack_t at_exit;                 /* the exiting thread's latest */
    const char *freed_by;            /* while it was registered; or NULL */
    bool is_taken;
} ct_thread_stacks;

ct_judge ct_judge_thread_stacks; /* ct_thread_stacks */

typedef struct {
    const struct sigaction *expected; /* any function in it is the planted handler */
    bool is_installed_since;
    bool is_taken;
    ct_action action;
    bool is_planted;
} ct_uninstalled;

ct_judge ct_judge_uninstall; /* ct_uninstalled */

typedef struct {
    bool is_taken;
    bool was_uninstalled;
    uint64_t handled;  /* before */
    uint64_t kept;     /* after, by code that is still there */
    uint64_t dangling; /* after, by code that is gone */
} ct_unloaded;

ct_judge ct_judge_after_dlclose; /* ct_unloaded */

#endif
