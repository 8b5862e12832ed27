/* What the parts of a child share. Private to this folder. */
#ifndef CT_OBSERVE_CHILD_SELF_H
#define CT_OBSERVE_CHILD_SELF_H

#include "inspect/sanitizers/runtimes.h"
#include "observe/mailbox.h"

typedef struct {
    ct_mailbox *mailbox;
    const ct_runtimes *runtimes;
    void *lent_stack; /* or NULL */
    pid_t process;
    bool is_traced;
    bool stop_at_ready;
    int extra_signal;
    ct_leak_check leak_check;
    ct_modules modules_at_fork;
} ct_child;

extern ct_child ct_self;

/* A process that the body forks shares the mailbox, and must not speak for the child. */
bool ct_is_the_child(void);

/* Does nothing without a tracer. */
void ct_child_ring(ct_bell bell);

#endif
