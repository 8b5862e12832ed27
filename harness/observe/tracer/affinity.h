/* A tracer and its tracee only ever take turns, and handing over is several times as fast when it
 * does not have to wake another processor. So a thread is kept on the tracer's processor for as
 * long as it runs nothing that could notice, such as a single step. */
#ifndef CT_OBSERVE_TRACER_AFFINITY_H
#define CT_OBSERVE_TRACER_AFFINITY_H

#include <sched.h>
#include <stdbool.h>

/* All zeroes is no pin. */
typedef struct {
    bool is_pinned;
    cpu_set_t usual;
} ct_pin;

/* Keeps a thread, and the children that it forks meanwhile, on the processor that the caller is on.
 * Thread 0 is the caller. Where the kernel refuses, nothing changes. */
void ct_pin_here(ct_pin *pin, pid_t thread);
void ct_unpin(ct_pin *pin, pid_t thread);

/* For a host whose seccomp filter would kill it for that. */
void ct_never_pin(void);

#endif
