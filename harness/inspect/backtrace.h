/* Walking the stack of a stopped thread in another process. */
#ifndef CT_INSPECT_BACKTRACE_H
#define CT_INSPECT_BACKTRACE_H

#include "inspect/registers.h"

#include <stddef.h>

typedef struct {
    uintptr_t pc;
    bool is_return_address; /* so the frame's own instruction is the one before it */
    bool is_signal_frame;
} ct_frame;

/* Fills in the innermost frames and returns how many. There is always the first. */
size_t ct_backtrace_walk(pid_t thread, const ct_registers *registers, ct_frame *frames,
                         size_t capacity);

#endif
