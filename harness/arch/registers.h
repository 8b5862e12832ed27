/* A thread's registers, as much of them as code for any processor needs. */
#ifndef CT_ARCH_REGISTERS_H
#define CT_ARCH_REGISTERS_H

/* This processor's types and sizes, and how its kernel differs:
 *
 *     CT_SA_RESTORER                    the flag that an action needs to return from a handler
 *     CT_SYSCALL_STOPS_HIDE_A_REGISTER  one has another value there, and a write to it is undone
 *     CT_REWINDS_BEFORE_A_SIGNAL        its stop shows the PC on a call that it interrupted,
 *                                       but not which call it has ended with EINTR */
#include <processor.h>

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
/* It also keeps the kernel from restarting a system call that the thread was in. */
void ct_registers_set_pc(ct_registers *registers, uintptr_t pc);

void ct_registers_set_sp(ct_registers *registers, uintptr_t sp);

/* The top of the part of the stack that the running function is not using. */
uintptr_t ct_registers_free_stack(const ct_registers *registers);

/* A return address without the bits that pointer authentication has put in it. */
uintptr_t ct_without_signature(uintptr_t address);

/* An address of data without the tag in its top byte, as the kernel shows it to a handler. */
uintptr_t ct_without_tag(uintptr_t address);

/* Takes the register that a system call's stop hides from those of another kind of stop. */
void ct_registers_reveal(ct_registers *registers, const ct_registers *at_rest);

/* The size of the registers that a system call would clear, or 0 if the thread is not using them.
 */
size_t ct_scalable_size(const ct_scalable_registers *scalable);

/* The value of a register by its DWARF number. Returns false for one that is not kept. */
bool ct_registers_by_number(const ct_registers *registers, int number, uintptr_t *value);

/* Whether the thread would compute the same from either. */
bool ct_registers_same(const ct_registers *one, const ct_registers *other);

/* Returns whether the thread had been set to trap after each instruction. */
bool ct_registers_clear_step_flag(ct_registers *registers);

/* The memory that an atomic sequence which begins at the PC works on; or 0 if none does. */
uintptr_t ct_registers_atomic_target(const ct_registers *registers, pid_t thread);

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

/* Takes over the stack pointer, and any other register that leads to the callers. */
void ct_registers_take_frame(ct_registers *registers, const ct_registers *from);

/* As if the site had called the PC; if `is_aligned`, with a stack that C code can run on. The
 * site's function has run as far as ct_instructions_before_calls says. */
void ct_registers_call_from(ct_registers *registers, pid_t thread, const ct_registers *site,
                            bool is_aligned);

/* As if the function that begins at the site had called itself until the stack reached `bottom`. */
void ct_registers_recurse(ct_registers *registers, pid_t thread, const ct_registers *site,
                          uintptr_t bottom);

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
long ct_registers_syscall_number(const ct_registers *registers, pid_t thread);

/* Tells the registers how their thread entered its latest call, so that it can be repeated. */
void ct_registers_note_call(ct_registers *registers, const ct_syscall *call);

/* The kernel's own ERESTART* results, which a program never sees. */
static inline bool ct_is_restart_request(uintptr_t result) {
    return -result >= 512 && -result <= 516;
}

/* Whether the stop has broken off a system call, which is yet to be restarted. */
bool ct_registers_show_interruption(const ct_registers *registers, pid_t thread);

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
