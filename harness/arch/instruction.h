/* What the bytes of an instruction mean, from a decoder that shares nothing with the handlers. */
#ifndef CT_ARCH_INSTRUCTION_H
#define CT_ARCH_INSTRUCTION_H

#include "arch/registers.h"

#include <signal.h>

typedef struct {
    uint8_t length; /* 0 if the bytes are no instruction */
    bool is_branch; /* an unconditional jump, a call or a return */
    char text[62];
} ct_instruction;

/* Returns false, with the cause in ct_lazy_error(), if the decoder cannot be loaded. */
bool ct_instruction_decode(const uint8_t *bytes, size_t size, ct_instruction *instruction);

/* Keeps the decoder loaded across many calls. Release it only after a hold that succeeded. */
bool ct_instruction_decoder_hold(void);
void ct_instruction_decoder_release(void);

/* Whether its whole effect shows in the general registers, or follows from them. One that counts in
 * memory, reads a clock or enters the kernel does not. */
bool ct_instruction_is_transparent(const ct_instruction *instruction);

/* Whether it changes only registers and the running function's own frame. */
bool ct_instruction_is_local(const ct_instruction *instruction, const ct_registers *registers);

/* The rest need no decoder. */

/* Whether the instruction exists only to raise a signal. */
bool ct_instruction_is_trap(const uint8_t *bytes, size_t size);

/* The size of the trap or system call that ends just before `pc`, or 0. */
size_t ct_trap_size_before(pid_t thread, uintptr_t pc);

/* Whether a function that begins so only returns. */
bool ct_instruction_only_returns(const uint8_t *function);

/* The first place where the bytes, if jumped to, make a system call; or NULL. */
const uint8_t *ct_instruction_find_syscall(const uint8_t *bytes, size_t size);

/* CT_BREAKPOINT_SIZE bytes that raise some other signal than `handled`. The kernel resets the
 * action of a signal that is raised while it is blocked, as `handled` is while its handler runs. */
const uint8_t *ct_breakpoint_code(int handled);

/* The address of the breakpoint that would have raised this signal at this PC, or 0. */
uintptr_t ct_breakpoint_address(const siginfo_t *info, uintptr_t pc);

/* Whether the function that starts with this code does nothing but return. */
bool ct_code_only_returns(const uint8_t *code, size_t size);

#endif
