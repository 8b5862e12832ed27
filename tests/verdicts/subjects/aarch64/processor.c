#include "verdicts/subjects/steps.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

STEP(break_here) {
    __asm__ volatile("brk 0");
}

/* The target never returns, so a leaf's return address need not be kept. */
void resume_in_call(void *context, step *target, void *stack_top) {
    mcontext_t *saved = &((ucontext_t *)context)->uc_mcontext;
    saved->sp = stack_top ? (uintptr_t)stack_top & ~(uintptr_t)15 : saved->sp;
    saved->regs[30] = saved->pc;
    saved->pc = (uintptr_t)target;
}

step *generate_jump(step *target) {
    static const uint32_t jump_through_next_word[] = {0x58000050, 0xd61f0200}; /* ldr and br x16 */
    char *code = map_page(PROT_READ | PROT_WRITE);
    memcpy(code, jump_through_next_word, sizeof jump_through_next_word);
    memcpy(code + sizeof jump_through_next_word, &target, sizeof target);
    __builtin___clear_cache(code, code + sizeof jump_through_next_word);
    if (mprotect(code, 1, PROT_READ | PROT_EXEC) != 0)
        abort();
    return (step *)code;
}
