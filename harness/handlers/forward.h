/* Does with a signal what the kernel would have done under another action. */
#ifndef CT_HANDLERS_FORWARD_H
#define CT_HANDLERS_FORWARD_H

#include <signal.h>
#include <stdbool.h>

/* A signal, with the state in which it found the thread. */
typedef struct {
    int signo;
    siginfo_t *info; /* NULL if a later handler that has none chained to ours. */
    void *context;   /* Likewise. */
    int saved_errno;
    bool alignment_check;
} ct_delivery;

/* Does not return if the action is fatal. It is async-signal-safe. */
void ct_forward(const ct_delivery *delivery, const struct sigaction *action);

#endif
