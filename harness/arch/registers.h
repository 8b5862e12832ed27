/* A thread's registers, as much of them as code for any processor needs. */
#ifndef CT_ARCH_REGISTERS_H
#define CT_ARCH_REGISTERS_H

#include <processor.h> /* this processor's types and sizes */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <ucontext.h>

/* The parts of ct_registers, each of which ptrace reads and writes as one register set. */
typedef struct {
    unsigned set; /* an NT_* number of <elf.h>, or 0 after the last */
    size_t offset;
    size_t size;
} ct_register_set;

extern const ct_register_set ct_register_sets[];

uintptr_t ct_registers_pc(const ct_registers *registers);
uintptr_t ct_registers_sp(const ct_registers *registers);
uintptr_t ct_registers_thread_pointer(const ct_registers *registers);

/* It also keeps the kernel from restarting a system call that the thread was in. */
void ct_registers_set_pc(ct_registers *registers, uintptr_t pc);

void ct_registers_set_sp(ct_registers *registers, uintptr_t sp);

/* The top of the part of the stack that the running function is not using. */
uintptr_t ct_registers_free_stack(const ct_registers *registers);

/* The value of a register by its DWARF number. Returns false for one that is not kept. */
bool ct_registers_by_number(const ct_registers *registers, int number, uintptr_t *value);

/* Whether the thread would compute the same from either. */
bool ct_registers_same(const ct_registers *one, const ct_registers *other);

/* Returns whether the thread had been set to trap after each instruction. */
bool ct_registers_clear_step_flag(ct_registers *registers);

/* Calls. The first three hold on the first instruction of a function. */

uintptr_t ct_registers_argument(const ct_registers *registers, unsigned index);

/* It may be on the stack, and is 0 if that cannot be read. */
uintptr_t ct_registers_return_address(const ct_registers *registers, pid_t thread);

/* Leaves the PC on the return address. */
void ct_registers_undo_call(ct_registers *registers, pid_t thread);

/* Makes the registers those of a call from address 0, on a stack that ends at `stack_top`, with the
 * processor in the modes that C code expects. Returns the address of the word that must be made 0
 * too, or 0 where the return address is in a register. */
uintptr_t ct_registers_begin_call(ct_registers *registers, uintptr_t function, uintptr_t stack_top,
                                  const uint64_t arguments[6]);

/* Fills the stack, from the stack pointer up to `top`, with calls that return to this address. */
void ct_registers_add_callers(ct_registers *registers, pid_t thread, uintptr_t top,
                              uintptr_t return_address);

typedef enum { CT_FRAME_POINTER, CT_RETURN_ADDRESS, CT_STACK_POINTER } ct_frame_part;

/* Near null; unmapped, far below every stack and above them all; and no address at all. */
enum { CT_KINDS_OF_GARBAGE = 4 };
extern const uintptr_t ct_garbage_addresses[CT_KINDS_OF_GARBAGE];

/* Puts garbage in that part of a small function's frame, which can then never return. */
void ct_registers_spoil(ct_registers *registers, pid_t thread, ct_frame_part part,
                        uintptr_t garbage);

/* Of a function or of a system call. */
uintptr_t ct_registers_result(const ct_registers *registers);
void ct_registers_set_result(ct_registers *registers, uintptr_t result);

/* System calls. */

typedef struct {
    long number;
    uint64_t arguments[6];
} ct_syscall;

/* The one that the thread is in or just out of, or -1. */
long ct_registers_syscall_number(const ct_registers *registers);

/* Makes the registers those for executing the system-call instruction at `pc`. */
void ct_registers_begin_syscall(ct_registers *registers, uintptr_t pc, const ct_syscall *call);

/* These two are for the registers on entering a system call. */
void ct_registers_skip_syscall(ct_registers *registers);
void ct_registers_set_first_argument(ct_registers *registers, uintptr_t value);

/* From the registers on entering a system call, makes those that enter it again. */
void ct_registers_repeat_syscall(ct_registers *registers);

/* From those just after a system call, makes it start again if the tracer's stop interrupted it. */
void ct_registers_restart_if_interrupted(ct_registers *registers);

/* Whether it is pause or sigsuspend, in whatever form this processor has them. */
bool ct_syscall_awaits_signal(const ct_syscall *call);

#endif
