/* How an observed child tells its parent how far it has got.
 *
 * Code in this folder runs after a fork of a host that may have threads, so it takes no lock that
 * the C library does not reset. All of these are async-signal-safe, apart from the coverage and
 * the leak check that they may run on the way out. */
#ifndef CT_OBSERVE_CHILD_CHILD_H
#define CT_OBSERVE_CHILD_CHILD_H

#include "observation/observation.h"

/* What is written here reaches the observation. */
ct_child_report *ct_child_facts(void);

/* Set-up is over, and what follows is judged. */
void ct_child_ready(void);

/* The body has returned. */
_Noreturn void ct_child_return(void);

/* Set-up cannot go on, or the body was left by some other way than its end. */
_Noreturn void ct_child_escape(const char *remark);

/* The same, but the child lives on to find out more, and however it then ends does not count. NULL
 * takes it back. */
void ct_child_mark_escape(const char *remark);

#endif
