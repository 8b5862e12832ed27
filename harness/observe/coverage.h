/* Saving a traced child's gcov counters, which a signal or _exit would lose.
 *
 * The thread that is about to end the child is sent off to write them, and then put back exactly
 * where it was. If writing faults or hangs, as it may on a damaged heap, it is put back at once:
 * coverage never changes a verdict. */
#ifndef CT_OBSERVE_COVERAGE_H
#define CT_OBSERVE_COVERAGE_H

#include "observe/stop.h"

#include <signal.h>

typedef struct {
    void *stack;  /* mapped before the fork; NULL in a build without coverage */
    pid_t thread; /* the one that is away, or 0 */
    bool is_saved;
    ct_registers registers;
    siginfo_t signal; /* si_signo is 0 if it was in a system call */
    uint64_t mask;
    int64_t time_left;
} ct_coverage;

/* Returns 0 or an errno value. */
int ct_coverage_open(ct_coverage *coverage);
void ct_coverage_close(ct_coverage *coverage);

/* At a signal's delivery, or with NULL on entering exit_group. Returns whether it sent the thread
 * off, which must then be resumed with no signal. */
bool ct_coverage_divert(ct_stop *stop, const siginfo_t *signal);

/* At any signal's delivery to the thread that is away. Returns the signal to deliver instead. */
int ct_coverage_put_back(ct_stop *stop);

#endif
