/* Walking the stack of a stopped thread in another process. */
#ifndef CT_INSPECT_BACKTRACE_H
#define CT_INSPECT_BACKTRACE_H

#include "inspect/callers.h"

#include <stddef.h>

/* Fills in the innermost frames and returns how many. There is always the first. */
size_t ct_backtrace_walk(pid_t thread, const ct_registers *registers, ct_frame *frames,
                         size_t capacity);

#endif
