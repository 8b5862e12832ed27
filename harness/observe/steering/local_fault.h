/* A fault that happens where a thread is, with its real callers on the stack.
 *
 * The thread runs a crasher's stub, so the processor raises the fault and the kernel describes it.
 * Before the signal is delivered, the thread is moved back to where it came from. If a handler
 * retries or steps over the instruction, the stub goes on likewise, and at its end the thread is
 * put back as if nothing had happened. Other threads may run the same code all the while. */
#ifndef CT_OBSERVE_STEERING_LOCAL_FAULT_H
#define CT_OBSERVE_STEERING_LOCAL_FAULT_H

#include "observe/steering/shown_code.h"
#include "observe/tracer/detour.h"

/* Part of a subscriber's state. It is all zeroes at first. */
typedef struct {
    enum { CT_NOT_BEGUN, CT_IN_STUB, CT_IN_HANDLER, CT_GONE_ON } stage;
    const ct_crasher *crasher;
    pid_t thread;
    const char *where;
    bool went_in;
    unsigned retries;
    uintptr_t stubs;
    ct_detour site;
    ct_registers real; /* at the fault in the stub */
    uint32_t serial;   /* of its latest delivery, or 0 while that is about to be recorded */
    ct_shown_code code;
} ct_local_fault;

/* At a breakpoint, or on a handler's first instruction. `where` is for the report. */
void ct_local_fault_begin(ct_local_fault *local, ct_stop *stop, const ct_crasher *crasher,
                          const char *where);

/* The subscriber passes on these hooks, and those of `code`. */
void ct_local_fault_on_stop(ct_local_fault *local, ct_stop *stop);
void ct_local_fault_on_event(ct_local_fault *local, ct_stop *stop, const ct_event *event);
bool ct_local_fault_wants_syscalls(const ct_local_fault *local, const ct_thread *thread);

#endif
