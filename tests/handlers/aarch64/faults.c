#include "faults.h"

#include <ucontext.h>

void ct_fault_write(void) {
    __asm__ volatile("strb wzr, [%0]" : : "r"(24L) : "memory");
}

void ct_fault_illegal_instruction(void) {
    __asm__ volatile("udf 0");
}

void ct_fault_breakpoint(void) {
    __asm__ volatile("brk 0");
}

void ct_context_pass_breakpoint(void *context) {
    ((ucontext_t *)context)->uc_mcontext.pc += 4;
}

void ct_fault_stack_overflow(void) {
    __asm__ volatile("1: str xzr, [sp, -16]!; b 1b" : : : "memory");
}

uintptr_t ct_context_pc(const void *context) {
    return ((const ucontext_t *)context)->uc_mcontext.pc;
}

/* It raises nothing, with or without a handler. */
bool ct_fault_divide(void) {
    long quotient = 1;
    __asm__ volatile("sdiv %0, %0, xzr" : "+r"(quotient));
    return quotient == 0;
}
