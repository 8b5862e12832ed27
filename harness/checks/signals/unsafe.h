/* The C library's functions that are known to be unsafe in a signal handler. */
#ifndef CT_CHECKS_SIGNALS_UNSAFE_H
#define CT_CHECKS_SIGNALS_UNSAFE_H

#include "arch/registers.h"

#include <stddef.h>

extern const char *const ct_unsafe_functions[];
extern const size_t ct_unsafe_function_count;

/* Whether the function that the stopped thread is entering was called on behalf of one of its own
 * library's async-signal-safe functions, which know how to take a lock safely. */
bool ct_is_within_safe_function(pid_t thread, const ct_registers *registers);

#endif
