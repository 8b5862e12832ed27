/* Undoes, in a new child, what it should not inherit from its host. */
#ifndef CT_OBSERVE_CHILD_ISOLATE_H
#define CT_OBSERVE_CHILD_ISOLATE_H

#include <stdbool.h>
#include <stdio.h>

/* glibc exports its list of open streams, but no longer declares it. Flushing them in the parent
 * instead would block on any stream that another thread is reading. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern FILE *_IO_iter_begin(void);

/* Default actions for the fault signals and `extra_signal`, no alternate stack, nothing blocked.
 * With `for_sanitizers`, these get back the handlers that they began with, and keep the stack. */
void ct_isolate_signals(int extra_signal, bool for_sanitizers);

/* In a copy of the host, drops the output that it had buffered. Has the child's own written at
 * once. */
void ct_isolate_streams(bool is_copy);

typedef enum { CT_CORES_ALLOWED, CT_CORES_TO_FILES, CT_CORES_TO_COLLECTOR } ct_cores;

/* In the parent, where it is cheaper: what the child will have to do about cores. */
ct_cores ct_look_at_cores(void);

/* No core file and no core collector, unless CRASHTEST_CORES=1. */
void ct_isolate_cores(ct_cores cores);

/* For exit, which seeks each input stream back to what was consumed. The host shares that offset.
 */
void ct_forget_buffered_input(void);

#endif
