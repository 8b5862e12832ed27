/* The judges of a handler of a signal that is no fault. Each has a ct_async_run, and gives a reason
 * that begins with the signal's name. */
#ifndef CT_JUDGE_ASYNC_H
#define CT_JUDGE_ASYNC_H

#include "judge/signal_checks.h"
#include "observation/action.h"

/* A subject's handlers, once it is ready. */
typedef struct {
    uint64_t handled;
    uint64_t periodic;       /* a timer sends it again and again */
    uint64_t empty;          /* its handler only returns */
    ct_action actions[NSIG]; /* of those that are handled, and of SIGCHLD */
} ct_async_handlers;

/* One signal, sent once. */
typedef struct {
    int signo;
    bool has_returned;
    bool waits;      /* its handler waits for another signal or thread */
    ct_action after; /* the signal's action by then */
    int errno_before, errno_after;
    size_t watched; /* how many unsafe functions */
    bool reaps_any, reaps_by_id;
    bool is_pending; /* after the uninstall */
} ct_async_run;

/* Each says why a signal is not to be judged, as words that follow its name; or returns NULL. */
typedef const char *ct_async_excuse(const ct_async_handlers *handlers, int signo);
ct_async_excuse ct_excuse_from_async, ct_excuse_from_restarts, ct_excuse_all_but_sigchld,
    ct_excuse_all_but_ticks;

/* Whether it comes unasked, so that its handler must cope with one more at any time. */
bool ct_is_tick(const ct_async_handlers *handlers, int signo);

ct_judge ct_judge_async_restarts, ct_judge_async_errno, ct_judge_async_calls, ct_judge_own_children,
    ct_judge_late_tick;

/* Returns whether it has failed the case. */
bool ct_fail_if_children_vanish(const ct_async_handlers *handlers, ct_judgement *judgement);

#define CT_NO_ASYNC_HANDLER "the subject handles no signal besides faults"

/* One case's verdicts, a signal at a time. Its owner frees the texts. */
typedef struct {
    const ct_async_handlers *handlers;
    ct_async_excuse *excuse;
    ct_text passes, notes;
} ct_async_tally;

/* Returns false if this signal's verdict is the case's. */
bool ct_async_tally_add(ct_async_tally *tally, int signo, ct_judgement *judgement);

/* The case's verdict, where no signal has decided it. */
void ct_async_tally_judge(ct_async_tally *tally, ct_judgement *judgement);

#endif
