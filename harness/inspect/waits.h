/* What can end the system call that a thread sleeps in. */
#ifndef CT_INSPECT_WAITS_H
#define CT_INSPECT_WAITS_H

#include "arch/registers.h"

/* Whether, until `deadline`, only a signal or the thread's own tree of processes can: it has no
 * earlier limit, and no descriptor leads outside. The call began after `since`. */
bool ct_wait_is_internal(pid_t thread, const ct_syscall *call, int64_t since, int64_t deadline);

/* Whether the call that one thread is entering would end the wait of another in its process. */
bool ct_call_wakes(const ct_syscall *call, pid_t sleeper);

/* Whether it can wake any thread at all. Asking that costs nothing. */
bool ct_call_may_wake(const ct_syscall *call);

#endif
