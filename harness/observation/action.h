/* A signal's action, as the kernel has it. */
#ifndef CT_OBSERVATION_ACTION_H
#define CT_OBSERVATION_ACTION_H

#include "arch/registers.h"
#include "inspect/signals.h"

typedef struct {
    uintptr_t handler;
    uintptr_t flags;
    uintptr_t restorer;
    uint64_t mask;
} ct_action;

/* The signals that are no faults, and that the C library does not keep for itself. */
static inline uint64_t ct_async_signal_mask(void) {
    return ~(ct_fault_signal_mask() | CT_SIGNALS_OF_LIBC);
}

#endif
