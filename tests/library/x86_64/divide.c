#include "library/bodies.h"

#include <ucontext.h>

enum { DIVIDE_LENGTH = 2, NOP_LENGTH = 1 };

FRAME void divide_by_zero(void *unused) {
    __asm__ volatile("xor %%ecx, %%ecx; idiv %%ecx; nop" : : : "eax", "ecx", "edx", "cc", "memory");
}

FRAME void skip_divide(int signo, siginfo_t *info, void *context) {
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] += DIVIDE_LENGTH;
}

void skip_too_far(int signo, siginfo_t *info, void *context) {
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] += DIVIDE_LENGTH + NOP_LENGTH;
}
