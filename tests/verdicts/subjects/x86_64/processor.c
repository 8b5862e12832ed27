#include "verdicts/subjects/steps.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { RED_ZONE = 128, STACK_ALIGNMENT = 16 };

STEP(break_here) {
    __asm__ volatile("int3");
}

void resume_in_call(void *context, step *target, void *stack_top) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    greg_t top = stack_top ? (greg_t)stack_top : registers[REG_RSP] - RED_ZONE;
    greg_t *return_address = (greg_t *)(top & -STACK_ALIGNMENT) - 1;
    *return_address = registers[REG_RIP];
    registers[REG_RSP] = (greg_t)return_address;
    registers[REG_RIP] = (greg_t)target;
}

step *generate_jump(step *target) {
    static const uint8_t jump_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    uint8_t *code = map_page(PROT_READ | PROT_WRITE);
    memcpy(code, jump_through_next_word, sizeof jump_through_next_word);
    memcpy(code + sizeof jump_through_next_word, &target, sizeof target);
    if (mprotect(code, 1, PROT_READ | PROT_EXEC) != 0)
        abort();
    return (step *)code;
}
