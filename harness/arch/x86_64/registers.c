#include "arch/signal_frame.h"

#include "base/array.h"
#include "base/memory.h"

#include <stddef.h>

#include <elf.h>
#include <sys/syscall.h>

const ct_register_set ct_register_sets[] = {{NT_PRSTATUS, 0, sizeof(ct_registers)}, {0, 0, 0}};

#define REGISTER(name, index)                                                                      \
    { offsetof(ct_registers, name), index }

/* In DWARF's order. */
static const struct {
    size_t offset;
    int context_index;
} general[] = {
    REGISTER(rax, REG_RAX), REGISTER(rdx, REG_RDX), REGISTER(rcx, REG_RCX), REGISTER(rbx, REG_RBX),
    REGISTER(rsi, REG_RSI), REGISTER(rdi, REG_RDI), REGISTER(rbp, REG_RBP), REGISTER(rsp, REG_RSP),
    REGISTER(r8, REG_R8),   REGISTER(r9, REG_R9),   REGISTER(r10, REG_R10), REGISTER(r11, REG_R11),
    REGISTER(r12, REG_R12), REGISTER(r13, REG_R13), REGISTER(r14, REG_R14), REGISTER(r15, REG_R15),
    REGISTER(rip, REG_RIP),
};

static uintptr_t general_value(const ct_registers *registers, size_t number) {
    return *(const unsigned long long *)((const char *)registers + general[number].offset);
}

uintptr_t ct_registers_pc(const ct_registers *registers) {
    return registers->rip;
}

uintptr_t ct_registers_sp(const ct_registers *registers) {
    return registers->rsp;
}

uintptr_t ct_without_signature(uintptr_t address) {
    return address;
}

uintptr_t ct_without_tag(uintptr_t address) {
    return address;
}

void ct_registers_reveal(ct_registers *registers, const ct_registers *at_rest) {
    (void)registers, (void)at_rest;
}

void ct_registers_set_pc(ct_registers *registers, uintptr_t pc) {
    registers->rip = pc;
    /* Or the kernel, restarting an interrupted system call, would move the PC two bytes back. */
    registers->orig_rax = (unsigned long long)-1;
}

uintptr_t ct_registers_atomic_target(const ct_registers *registers, pid_t thread) {
    (void)registers, (void)thread;
    return 0;
}

uintptr_t ct_registers_argument(const ct_registers *registers, unsigned index) {
    const uintptr_t arguments[] = {registers->rdi, registers->rsi, registers->rdx};
    return index < CT_COUNT(arguments) ? arguments[index] : 0;
}

uintptr_t ct_registers_return_address(const ct_registers *registers, pid_t thread) {
    return ct_memory_word(thread, registers->rsp);
}

void ct_registers_undo_call(ct_registers *registers, pid_t thread) {
    registers->rip = ct_registers_return_address(registers, thread);
    registers->rsp += sizeof(uintptr_t);
}

bool ct_registers_same(const ct_registers *one, const ct_registers *other) {
    for (size_t i = 0; i < CT_COUNT(general); i++)
        if (general_value(one, i) != general_value(other, i))
            return false;
    return true;
}

void ct_registers_from_context(ct_registers *registers, const ucontext_t *context) {
    for (size_t i = 0; i < CT_COUNT(general); i++)
        *(unsigned long long *)((char *)registers + general[i].offset) =
            (unsigned long long)context->uc_mcontext.gregs[general[i].context_index];
    /* A context does not hold the call's number, but the instruction leaves its address in rcx. */
    registers->orig_rax = registers->rcx == registers->rip ? 0 : (unsigned long long)-1;
}

size_t ct_scalable_size(const ct_scalable_registers *scalable) {
    (void)scalable;
    return 0;
}

bool ct_registers_by_number(const ct_registers *registers, int number, uintptr_t *value) {
    if (number < 0 || (size_t)number >= CT_COUNT(general))
        return false;
    *value = general_value(registers, (size_t)number);
    return true;
}

long ct_registers_syscall_number(const ct_registers *registers, pid_t thread) {
    (void)thread;
    return (long)registers->orig_rax;
}

void ct_registers_note_call(ct_registers *registers, const ct_syscall *call) {
    (void)registers, (void)call;
}

static void set_arguments(ct_registers *registers, const uint64_t arguments[6]) {
    registers->rdi = arguments[0];
    registers->rsi = arguments[1];
    registers->rdx = arguments[2];
    registers->rcx = registers->r10 = arguments[3]; /* of a function, and of a system call */
    registers->r8 = arguments[4];
    registers->r9 = arguments[5];
}

uintptr_t ct_registers_begin_call(ct_registers *registers, uintptr_t function, uintptr_t stack_top,
                                  const uint64_t arguments[6]) {
    enum { DIRECTION_FLAG = 0x400, ALIGNMENT_CHECK_FLAG = 0x40000 };
    ct_registers_set_pc(registers, function);
    set_arguments(registers, arguments);
    registers->eflags &= ~(unsigned long long)(DIRECTION_FLAG | ALIGNMENT_CHECK_FLAG);
    return registers->rsp = (stack_top & ~(uintptr_t)15) - sizeof(uintptr_t);
}

void ct_registers_repeat_syscall(ct_registers *registers) {
    enum { SYSCALL_LENGTH = 2 };
    registers->rax = registers->orig_rax;
    ct_registers_set_pc(registers, registers->rip - SYSCALL_LENGTH);
}

bool ct_registers_show_interruption(const ct_registers *registers, pid_t thread) {
    return ct_registers_syscall_number(registers, thread) >= 0 &&
           ct_is_restart_request(registers->rax);
}

void ct_registers_restart_if_interrupted(ct_registers *registers) {
    if (ct_registers_show_interruption(registers, 0))
        ct_registers_repeat_syscall(registers);
    else
        ct_registers_set_pc(registers, registers->rip);
}

void ct_registers_begin_syscall(ct_registers *registers, uintptr_t pc, const ct_syscall *call) {
    ct_registers_set_pc(registers, pc);
    set_arguments(registers, call->arguments);
    registers->rax = (unsigned long long)call->number;
}

bool ct_syscall_awaits_signal(const ct_syscall *call) {
    return call->number == SYS_pause || call->number == SYS_rt_sigsuspend;
}

uintptr_t ct_registers_result(const ct_registers *registers) {
    return registers->rax;
}

uintptr_t ct_registers_free_stack(const ct_registers *registers) {
    enum { RED_ZONE = 128 };
    return registers->rsp - RED_ZONE;
}

bool ct_registers_clear_step_flag(ct_registers *registers) {
    const unsigned long long trap_flag = 0x100;
    bool was_set = registers->eflags & trap_flag;
    registers->eflags &= ~trap_flag;
    return was_set;
}

void ct_registers_set_sp(ct_registers *registers, uintptr_t sp) {
    registers->rsp = sp;
}

/* Fills the stack, from the stack pointer up to `top`, with calls that return to this address. */
static void add_callers(const ct_registers *registers, pid_t thread, uintptr_t top,
                        uintptr_t return_address) {
    uintptr_t words[512];
    for (size_t i = 0; i < CT_COUNT(words); i++)
        words[i] = return_address;
    for (uintptr_t at = registers->rsp; at < top; at += sizeof words)
        ct_memory_patch(thread, at, words, top - at < sizeof words ? top - at : sizeof words);
}

void ct_registers_take_frame(ct_registers *registers, const ct_registers *from) {
    registers->rsp = from->rsp;
}

/* On a function's first instruction, it takes two calls to have the stack aligned again. */
void ct_registers_call_from(ct_registers *registers, pid_t thread, const ct_registers *site,
                            bool is_aligned) {
    registers->rsp = site->rsp - (is_aligned ? 2UL : 1UL) * sizeof site->rip;
    add_callers(registers, thread, site->rsp, site->rip + 1);
}

void ct_registers_recurse(ct_registers *registers, pid_t thread, const ct_registers *site,
                          uintptr_t bottom) {
    registers->rsp = bottom;
    add_callers(registers, thread, site->rsp, site->rip + 1);
}

const uintptr_t ct_garbage_addresses[CT_KINDS_OF_GARBAGE] = {0x10, 0x3dead0000000, 0x7fffffffff00,
                                                             0x4141414141414140};

/* The return address is overwritten as by a buffer's overflow, wherever in the frame it lies. */
void ct_registers_spoil(ct_registers *registers, pid_t thread, ct_frame_part part,
                        uintptr_t garbage) {
    enum { OVERFLOW = 128, RECORD = 2 * sizeof garbage };
    if (part != CT_RETURN_ADDRESS) {
        *(part == CT_STACK_POINTER ? &registers->rsp : &registers->rbp) = garbage;
        return;
    }
    add_callers(registers, thread, registers->rsp + OVERFLOW, garbage);
    if (registers->rbp - registers->rsp > OVERFLOW - RECORD)
        registers->rbp = (registers->rsp + RECORD) & -(uintptr_t)RECORD;
}

void ct_registers_set_result(ct_registers *registers, uintptr_t result) {
    registers->rax = result;
}

void ct_registers_skip_syscall(ct_registers *registers) {
    registers->orig_rax = (unsigned long long)-1;
}

void ct_registers_set_first_argument(ct_registers *registers, uintptr_t value) {
    registers->rdi = value;
}
