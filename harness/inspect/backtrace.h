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

typedef enum {
    CT_FRAME_UNKNOWN,   /* code without unwind data is in the way */
    CT_FRAME_LIVE,      /* the thread's calls lead back to it */
    CT_FRAME_DEAD,      /* they lead past it */
    CT_FRAME_ELSEWHERE, /* they all lie below it, so it is on another stack */
} ct_frame_presence;

/* Looks among the callers for a frame above the stack pointer, that would resume at `pc` with `sp`.
 */
ct_frame_presence ct_backtrace_find(pid_t thread, const ct_registers *registers, uintptr_t pc,
                                    uintptr_t sp);

#endif
