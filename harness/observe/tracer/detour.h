/* Sends a stopped thread off to run other code, and puts it back as if it had never been away. */
#ifndef CT_OBSERVE_TRACER_DETOUR_H
#define CT_OBSERVE_TRACER_DETOUR_H

#include "observe/session.h"

typedef struct {
    ct_stop_kind kind; /* of the stop that it left from */
    ct_registers registers;
    ct_vector_registers vectors;
    ct_scalable_registers scalable;
    uint64_t mask;
} ct_detour;

ct_detour ct_detour_begin(ct_stop *stop);

/* Once resumed, the thread calls the function as if from address 0, where unwinders stop. With a
 * `stack_top` of 0 it does so on its own stack. */
void ct_detour_enter(ct_stop *stop, const ct_detour *detour, uintptr_t function,
                     uintptr_t stack_top, const uint64_t arguments[6]);

void ct_detour_end(ct_stop *stop, const ct_detour *detour);

/* These three make a whole detour at once, with signals blocked, and with no subscriber looking on.
 * They return false, with the cause in errno, if it does not end well. */

/* The call is broken off if it faults, or at `until`. */
bool ct_call_function(ct_stop *stop, uintptr_t function, uintptr_t stack_top,
                      const uint64_t arguments[6], int64_t until, uintptr_t *result);

/* Calls `create`, which is pthread_create. The new thread is left stopped as it calls its function,
 * with the argument in place: set its PC, and resume it. */
bool ct_start_thread(ct_stop *stop, uintptr_t create, uint64_t argument, int64_t until,
                     uintptr_t *handle, ct_stop *started);

/* Not for a stop with a signal to deliver, or in the midst of a system call. */
bool ct_call_kernel(ct_stop *stop, ct_syscall call, uintptr_t *result);

#endif
