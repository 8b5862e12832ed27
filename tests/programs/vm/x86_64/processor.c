#include "programs/vm/vm.h"

#include <ucontext.h>
#include <unistd.h>

enum { UNKNOWN_INSTRUCTION = 74 };

void skip_instruction(void *context, int excess) {
    greg_t *pc = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    const uint8_t *code = (const uint8_t *)*pc;
    if (code[0] == 0xf7 && code[1] >= 0xf0) /* a divide by a register */
        *pc += 2 + excess;
    else if (code[0] == 0xc7 && code[1] == 0) /* movl $N, (%rax) */
        *pc += 6 + excess;
    else
        _exit(UNKNOWN_INSTRUCTION);
}

void redirect(void *context, void (*function)(void)) {
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] = (greg_t)function;
}
