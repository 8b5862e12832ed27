#include "subjects/parts.h"

#include <stdint.h>

bool is_faulted_divide(const delivery *signal) {
    return signal->signo == SIGILL && signal->info->si_code == ILL_ILLOPC &&
           *(const uint32_t *)pc_of(signal) >> 16 == 0;
}

void right_step(const delivery *signal) {
    signal->context->uc_mcontext.pc += length_at_pc(signal);
}

void allow_misaligned_access(void) {}

unsigned long sp_of(const delivery *signal) {
    return signal->context->uc_mcontext.sp;
}

unsigned long frame_pointer_of(const delivery *signal) {
    return signal->context->uc_mcontext.regs[29];
}

unsigned long leaf_return_address(const delivery *signal, unsigned long word_at_sp) {
    (void)word_at_sp;
    return signal->context->uc_mcontext.regs[30];
}

unsigned long pc_of(const delivery *signal) {
    return signal->context->uc_mcontext.pc;
}

unsigned long length_at_pc(const delivery *signal) {
    (void)signal;
    return sizeof(uint32_t);
}

void set_pc(const delivery *signal, unsigned long pc) {
    signal->context->uc_mcontext.pc = pc;
}

void jump_with_stack(unsigned long pc, void *stack) {
    __asm__ volatile("mov sp, %1; br %0" : : "r"(pc), "r"((uintptr_t)stack & ~(uintptr_t)15));
    __builtin_unreachable();
}
