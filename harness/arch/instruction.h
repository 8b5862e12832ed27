/* What the bytes of an instruction mean, from a decoder that shares nothing with the handlers. */
#ifndef CT_ARCH_INSTRUCTION_H
#define CT_ARCH_INSTRUCTION_H

#include "arch/registers.h"

#include <signal.h>

typedef struct {
    uint8_t length; /* 0 if the bytes are no instruction */
    bool is_branch; /* an unconditional jump, a call or a return */
    uint8_t bytes[CT_INSTRUCTION_MAX];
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

/* Whether this SIGTRAP is the one that a single step would end in. */
bool ct_trap_may_end_step(const siginfo_t *trap);

/* Whether the code at `pc` begins an atomic sequence, which would never succeed if it were stepped.
 * The thread is then to run to one of `exits`. `has_failed` is the thread's own, and starts false.
 */
bool ct_atomic_sequence_exits(const uint8_t *code, size_t size, uintptr_t pc, bool *has_failed,
                              ct_hardware_breakpoints *exits);

/* How many instructions a function has to run before a call would spare its return address. It is
 * 0 if that is safe from the start, or never is. */
size_t ct_instructions_before_calls(const uint8_t *function, size_t size);

/* Whether the function that starts with this code does nothing but return. */
bool ct_code_only_returns(const uint8_t *code, size_t size);

#endif
