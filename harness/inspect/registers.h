/* A thread's registers, as much of them as code for any processor needs. */
#ifndef CT_INSPECT_REGISTERS_H
#define CT_INSPECT_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>
#include <ucontext.h>

typedef struct user_regs_struct ct_registers;
typedef struct user_fpregs_struct ct_vector_registers;

uintptr_t ct_registers_pc(const ct_registers *registers);
uintptr_t ct_registers_sp(const ct_registers *registers);
uintptr_t ct_registers_thread_pointer(const ct_registers *registers);
void ct_registers_set_pc(ct_registers *registers, uintptr_t pc);

/* The system call that the thread is in, or -1. */
long ct_registers_syscall_number(const ct_registers *registers);

/* These two hold on the first instruction of a function. The address is 0 if it cannot be read. */
uintptr_t ct_registers_argument(const ct_registers *registers, unsigned index);
uintptr_t ct_registers_return_address(const ct_registers *registers, pid_t thread);

/* Undoes a call that has run no instruction yet, leaving the PC on its return address. */
void ct_registers_undo_call(ct_registers *registers, pid_t thread);

/* Whether the thread would compute the same from either. */
bool ct_registers_same(const ct_registers *one, const ct_registers *other);

/* Async-signal-safe. */
void ct_registers_from_context(ct_registers *registers, const ucontext_t *context);

/* The value of a register by its DWARF number. Returns false for one that is not kept. */
bool ct_registers_by_number(const ct_registers *registers, int number, uintptr_t *value);

/* Makes the registers those of a call of `function`, which never returns, on a stack that ends at
 * `stack_top`. Processor modes that C code does not expect are turned off. */
void ct_registers_begin_call(ct_registers *registers, uintptr_t function, uintptr_t stack_top);

/* Makes them those with which the kernel enters a handler. */
void ct_registers_enter_handler(ct_registers *registers, uintptr_t handler, uintptr_t context);

/* From the registers on entering a system call, makes those that enter it again. */
void ct_registers_repeat_syscall(ct_registers *registers);

/* From those just after a system call, makes it start again if the tracer's stop interrupted it. */
void ct_registers_restart_if_interrupted(ct_registers *registers);

/* Makes them those for executing the system-call instruction at `pc`. */
void ct_registers_begin_syscall(ct_registers *registers, uintptr_t pc, long number,
                                const uintptr_t arguments[6]);

uintptr_t ct_registers_result(const ct_registers *registers);
void ct_registers_set_argument(ct_registers *registers, uintptr_t first);

/* The top of the part of the stack that the running function is not using. */
uintptr_t ct_registers_free_stack(const ct_registers *registers);

/* Returns whether the thread had been set to trap after each instruction. */
bool ct_registers_clear_step_flag(ct_registers *registers);

#endif
