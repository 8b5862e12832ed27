#include "programs/actor/actor.h"

#include <ucontext.h>

void execute_undefined_instruction(const char *unused) {
    (void)unused;
    __asm__ volatile("ud2");
}

void skip_undefined_instruction(void *context) {
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] += 2;
}

uintptr_t faulting_pc(const void *context) {
    return (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}
