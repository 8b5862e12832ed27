#include "arch/registers.h"

#include "arch/aarch64/words.h"
#include "base/array.h"
#include "base/memory.h"

#include <sys/syscall.h>

enum { SYSCALL_NUMBER = 8, HIDDEN = 7 };

const ct_register_set ct_register_sets[] = {
    {NT_PRSTATUS, offsetof(ct_registers, user), sizeof(struct user_regs_struct)},
    {NT_ARM_SYSTEM_CALL, offsetof(ct_registers, syscall), sizeof(int)},
    {0, 0, 0}};

uintptr_t ct_registers_pc(const ct_registers *registers) {
    return registers->user.pc;
}

uintptr_t ct_registers_sp(const ct_registers *registers) {
    return registers->user.sp;
}

void ct_registers_set_pc(ct_registers *registers, uintptr_t pc) {
    /* Just after an indirect branch, BTI would demand a landing pad at the new place too. */
    const uint64_t branch_type = 0xc00;
    registers->user.pstate &= pc == registers->user.pc ? ~UINT64_C(0) : ~branch_type;
    registers->user.pc = pc;
    registers->syscall = -1;
}

void ct_registers_set_sp(ct_registers *registers, uintptr_t sp) {
    registers->user.sp = sp;
}

/* There is no red zone, but Go saves its frame pointer just below the stack pointer. */
uintptr_t ct_registers_free_stack(const ct_registers *registers) {
    return registers->user.sp - 16;
}

/* The tracer has the same address space as its tracees, so its own processor knows which bits sign.
 * On one that signs nothing, the instruction does nothing. */
uintptr_t ct_without_signature(uintptr_t address) {
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link)); /* xpaclri */
    return link;
}

/* Bit 55 tells the kernel's half of the address space, whose addresses stay as they are. */
uintptr_t ct_without_tag(uintptr_t address) {
    return address >> 55 & 1 ? address : address << 8 >> 8;
}

size_t ct_scalable_size(const ct_scalable_registers *scalable) {
    enum { HOLDS_SVE = 1 };
    return scalable->flags & HOLDS_SVE ? scalable->size : 0;
}

bool ct_registers_by_number(const ct_registers *registers, int number, uintptr_t *value) {
    if (number < 0 || number > CT_DWARF_SP + 1)
        return false;
    if (number < CT_DWARF_SP)
        *value = ct_without_signature(registers->user.regs[number]);
    else
        *value = number == CT_DWARF_SP ? registers->user.sp : registers->user.pc;
    return true;
}

/* The hidden register counts, unless one of the two may come from a system call's stop. */
bool ct_registers_same(const ct_registers *one, const ct_registers *other) {
    ct_registers like_one = *other;
    if (one->user.regs[HIDDEN] <= 1 || other->user.regs[HIDDEN] <= 1)
        ct_registers_reveal(&like_one, one);
    return memcmp(&one->user, &like_one.user, offsetof(struct user_regs_struct, pstate)) == 0;
}

void ct_registers_reveal(ct_registers *registers, const ct_registers *at_rest) {
    registers->user.regs[HIDDEN] = at_rest->user.regs[HIDDEN];
}

/* A program cannot read or set the bit that makes it step. */
bool ct_registers_clear_step_flag(ct_registers *registers) {
    (void)registers;
    return false;
}

uintptr_t ct_registers_atomic_target(const ct_registers *registers, pid_t thread) {
    uint32_t word = 0;
    ct_memory_read(thread, registers->user.pc, &word, sizeof word);
    if (!ct_is_exclusive(word))
        return 0;
    unsigned base = ct_bits(word, 5, 5);
    return ct_without_tag(base == CT_X_STACK ? registers->user.sp : registers->user.regs[base]);
}

uintptr_t ct_registers_argument(const ct_registers *registers, unsigned index) {
    return registers->user.regs[index];
}

uintptr_t ct_registers_return_address(const ct_registers *registers, pid_t thread) {
    (void)thread;
    return ct_without_signature(registers->user.regs[CT_X_LINK]);
}

void ct_registers_undo_call(ct_registers *registers, pid_t thread) {
    ct_registers_set_pc(registers, ct_registers_return_address(registers, thread));
}

static void set_arguments(ct_registers *registers, const uint64_t arguments[6]) {
    memcpy(registers->user.regs, arguments, 6 * sizeof *arguments);
}

uintptr_t ct_registers_begin_call(ct_registers *registers, uintptr_t function, uintptr_t stack_top,
                                  const uint64_t arguments[6]) {
    ct_registers_set_pc(registers, function);
    set_arguments(registers, arguments);
    registers->user.regs[CT_X_LINK] = 0;
    registers->user.sp = stack_top & ~(uintptr_t)15;
    return 0;
}

void ct_registers_take_frame(ct_registers *registers, const ct_registers *from) {
    registers->user.sp = from->user.sp;
    registers->user.regs[CT_X_FRAME] = from->user.regs[CT_X_FRAME];
    registers->user.regs[CT_X_LINK] = from->user.regs[CT_X_LINK];
}

void ct_registers_call_from(ct_registers *registers, pid_t thread, const ct_registers *site,
                            bool is_aligned) {
    (void)thread, (void)is_aligned;
    ct_registers_take_frame(registers, site);
    registers->user.regs[CT_X_LINK] = site->user.pc + CT_WORD;
}

/* Only the thread itself could sign return addresses for made-up frames. So the chain of callers
 * ends at the site, as it does at a thread's first function. */
void ct_registers_recurse(ct_registers *registers, pid_t thread, const ct_registers *site,
                          uintptr_t bottom) {
    (void)thread, (void)site;
    registers->user.sp = bottom;
    registers->user.regs[CT_X_FRAME] = registers->user.regs[CT_X_LINK] = 0;
}

const uintptr_t ct_garbage_addresses[CT_KINDS_OF_GARBAGE] = {0x10, 0x3dead0000000, 0x1000000000f00,
                                                             0x4141414141414140};

/* A leaf has its return address in a register, and any other function in its frame's record. */
void ct_registers_spoil(ct_registers *registers, pid_t thread, ct_frame_part part,
                        uintptr_t garbage) {
    unsigned long long *frame = &registers->user.regs[CT_X_FRAME];
    if (part != CT_RETURN_ADDRESS) {
        *(part == CT_STACK_POINTER ? &registers->user.sp : frame) = garbage;
        return;
    }
    registers->user.regs[CT_X_LINK] = garbage;
    if (*frame - registers->user.sp > 128)
        *frame = registers->user.sp;
    ct_memory_patch(thread, *frame, (const uintptr_t[]){garbage, garbage}, 2 * sizeof garbage);
}

uintptr_t ct_registers_result(const ct_registers *registers) {
    return registers->user.regs[0];
}

void ct_registers_set_result(ct_registers *registers, uintptr_t result) {
    registers->user.regs[0] = result;
}

/* Before a signal's stop the kernel forgets the call, and moves the PC back onto one that is to be
 * restarted. So the code has to tell. An instruction that can fault is taken to have done so. */
long ct_registers_syscall_number(const ct_registers *registers, pid_t thread) {
    uint32_t around[2] = {0};
    if (registers->syscall >= 0)
        return registers->syscall;
    ct_memory_read(thread, registers->user.pc - CT_WORD, around, sizeof around);
    bool is_just_out =
        around[0] == CT_SVC && !ct_is_load_or_store(around[1]) && !ct_is_trap(around[1]);
    return is_just_out || around[1] == CT_SVC ? (long)registers->user.regs[SYSCALL_NUMBER] : -1;
}

void ct_registers_note_call(ct_registers *registers, const ct_syscall *call) {
    registers->first_argument = call->arguments[0];
}

void ct_registers_begin_syscall(ct_registers *registers, uintptr_t pc, const ct_syscall *call) {
    ct_registers_set_pc(registers, pc);
    set_arguments(registers, call->arguments);
    registers->user.regs[SYSCALL_NUMBER] = (uint64_t)call->number;
}

void ct_registers_skip_syscall(ct_registers *registers) {
    registers->syscall = -1;
}

void ct_registers_set_first_argument(ct_registers *registers, uintptr_t value) {
    registers->user.regs[0] = value;
}

/* A call that the kernel has forgotten stays as it ended. */
void ct_registers_repeat_syscall(ct_registers *registers) {
    if (registers->syscall < 0)
        return;
    registers->user.regs[0] = registers->first_argument;
    ct_registers_set_pc(registers, registers->user.pc - CT_WORD);
}

bool ct_registers_show_interruption(const ct_registers *registers, pid_t thread) {
    uint32_t next = 0;
    if (registers->syscall >= 0)
        return ct_is_restart_request(ct_registers_result(registers));
    return ct_memory_read(thread, registers->user.pc, &next, sizeof next) && next == CT_SVC;
}

void ct_registers_restart_if_interrupted(ct_registers *registers) {
    if (ct_is_restart_request(ct_registers_result(registers)))
        ct_registers_repeat_syscall(registers);
    registers->syscall = -1;
}

/* The C library's pause is a ppoll of nothing, for ever. */
bool ct_syscall_awaits_signal(const ct_syscall *call) {
    return call->number == SYS_rt_sigsuspend ||
           (call->number == SYS_ppoll && !call->arguments[1] && !call->arguments[2]);
}
