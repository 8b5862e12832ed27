#include "subjects/x86_64/divide.h"

enum { ALIGNMENT_CHECK_FLAG = 0x40000 };

ZydisDecodedInstruction instruction_of(const delivery *signal) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    const void *code = (const void *)signal->context->uc_mcontext.gregs[REG_RIP];
    ZydisDecodedInstruction instruction;
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, code,
                                                  ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction)))
        instruction.length = 0;
    return instruction;
}

bool is_faulted_divide(const delivery *signal) {
    return signal->signo == SIGFPE && signal->info->si_code == FPE_INTDIV;
}

void right_step(const delivery *signal) {
    signal->context->uc_mcontext.gregs[REG_RIP] += instruction_of(signal).length;
}

/* The kernel enters a handler with the flag still set, and the C library cannot run under it. */
void allow_misaligned_access(void) {
    __asm__ volatile("lea -128(%%rsp), %%rsp; pushf; andl %0, (%%rsp); popf; lea 128(%%rsp), %%rsp"
                     :
                     : "i"(~ALIGNMENT_CHECK_FLAG)
                     : "cc", "memory");
}

unsigned long sp_of(const delivery *signal) {
    return (unsigned long)signal->context->uc_mcontext.gregs[REG_RSP];
}

unsigned long frame_pointer_of(const delivery *signal) {
    return (unsigned long)signal->context->uc_mcontext.gregs[REG_RBP];
}

unsigned long leaf_return_address(const delivery *signal, unsigned long word_at_sp) {
    (void)signal;
    return word_at_sp;
}

unsigned long pc_of(const delivery *signal) {
    return (unsigned long)signal->context->uc_mcontext.gregs[REG_RIP];
}

unsigned long length_at_pc(const delivery *signal) {
    return instruction_of(signal).length;
}

void set_pc(const delivery *signal, unsigned long pc) {
    signal->context->uc_mcontext.gregs[REG_RIP] = (greg_t)pc;
}

void jump_with_stack(unsigned long pc, void *stack) {
    __asm__ volatile("mov %1, %%rsp; jmp *%0" : : "r"(pc), "r"(stack));
    __builtin_unreachable();
}
