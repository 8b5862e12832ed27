/* Making a stopped thread do a system call for us. */
#ifndef CT_OBSERVE_REMOTE_H
#define CT_OBSERVE_REMOTE_H

#include "observe/session.h"

/* The thread must not be on its way into a system call. It is left stopped with the registers and
 * mask that it had. Returns false, with the cause in errno, if the call or the tracing fails. */
bool ct_remote_syscall(ct_stop *stop, long number, const uintptr_t arguments[6], uintptr_t *result);

#endif
