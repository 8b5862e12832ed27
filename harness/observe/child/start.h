/* The first steps of a forked child. Private to observe/. */
#ifndef CT_OBSERVE_CHILD_START_H
#define CT_OBSERVE_CHILD_START_H

#include "inspect/sanitizers/runtimes.h"
#include "observe/child/isolate.h"
#include "observe/session.h"

/* What the parent has looked up or made for the child, where that is cheaper. */
typedef struct {
    ct_cores cores;
    ct_modules modules;
    bool has_log_paths;
    void *lent_stack; /* for the recorder, or NULL */
    pid_t observer;
    pid_t parent; /* the observer, or its subreaper */
} ct_child_setup;

/* Separates the child from its host, and returns once the parent is watching. */
void ct_child_start(ct_session *session, const ct_child_setup *setup);

#endif
