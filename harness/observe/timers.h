/* What a stopped thread's process has set its interval timers and POSIX timers to. */
#ifndef CT_OBSERVE_TIMERS_H
#define CT_OBSERVE_TIMERS_H

#include "observe/subscriber.h"

typedef struct {
    bool may_expire;   /* one is armed, or could not be read */
    uint64_t periodic; /* the signals that they send again and again */
} ct_timers;

/* For a stop at which ct_call_kernel is allowed. Unless `tick` is NULL, it names a signal, and is
 * filled in as an armed timer would send that to this thread, if there is one. */
ct_timers ct_stop_timers(ct_stop *stop, siginfo_t *tick);

#endif
