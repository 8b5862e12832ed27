#include "library/bodies.h"

#include <ucontext.h>

enum { LENGTH = 4 };

/* Not udf, which a handler may use to die on purpose. */
FRAME void divide_by_zero(void *unused) {
    __asm__ volatile("mrs xzr, sctlr_el1; nop" : : : "memory");
}

FRAME void skip_divide(int signo, siginfo_t *info, void *context) {
    ((ucontext_t *)context)->uc_mcontext.pc += LENGTH;
}

void skip_too_far(int signo, siginfo_t *info, void *context) {
    ((ucontext_t *)context)->uc_mcontext.pc += LENGTH + LENGTH;
}
