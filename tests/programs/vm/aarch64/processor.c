#include "programs/vm/vm.h"

#include <ucontext.h>
#include <unistd.h>

enum { UNKNOWN_INSTRUCTION = 74 };

void skip_instruction(void *context, int excess) {
    unsigned long long *pc = &((ucontext_t *)context)->uc_mcontext.pc;
    uint32_t word = *(const uint32_t *)*pc;
    if (word != 0 && word >> 22 != 0x2e4) /* udf 0, or a store of 32 bits */
        _exit(UNKNOWN_INSTRUCTION);
    *pc += sizeof word * (size_t)(1 + excess);
}

void redirect(void *context, void (*function)(void)) {
    ((ucontext_t *)context)->uc_mcontext.pc = (uintptr_t)function;
}
