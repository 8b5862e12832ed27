#include "programs/actor/actor.h"

#include <ucontext.h>

void execute_undefined_instruction(const char *unused) {
    (void)unused;
    __asm__ volatile("udf 0");
}

void skip_undefined_instruction(void *context) {
    ((ucontext_t *)context)->uc_mcontext.pc += 4;
}

uintptr_t faulting_pc(const void *context) {
    return ((const ucontext_t *)context)->uc_mcontext.pc;
}
