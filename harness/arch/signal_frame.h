/* The frame that the kernel builds on a stack to run a handler. */
#ifndef CT_ARCH_SIGNAL_FRAME_H
#define CT_ARCH_SIGNAL_FRAME_H

#include "arch/registers.h"

typedef struct {
    uintptr_t context;   /* its ucontext_t */
    uintptr_t entry_sp;  /* the stack pointer on the handler's first instruction */
    uintptr_t return_sp; /* the stack pointer with which the handler's return reaches sigreturn */
    uintptr_t restorer;  /* the code that it returns to, or 0 if that cannot be read */
    /* A word of the frame that any walk out of the handler reads, and what it holds. */
    uintptr_t anchor;
    uintptr_t anchor_value;
} ct_signal_frame;

/* From the registers on a handler's first instruction. */
ct_signal_frame ct_signal_frame_at_entry(const ct_registers *registers, pid_t thread);

/* Makes the registers those with which the kernel enters a handler. */
void ct_registers_enter_handler(ct_registers *registers, uintptr_t handler, uintptr_t context);

/* Async-signal-safe. */
void ct_registers_from_context(ct_registers *registers, const ucontext_t *context);

/* The same, for a context in another process. Returns false if it cannot be read. */
bool ct_registers_read_context(ct_registers *registers, pid_t thread, uintptr_t context);

/* Whether the PC of this signal, where the processor or the kernel raises it, is past its cause. */
bool ct_signal_leaves_pc_after(int signo);

/* Whether handlers return to this code, on a processor where it has no unwind data. */
bool ct_is_bare_trampoline(pid_t thread, uintptr_t pc);

#endif
