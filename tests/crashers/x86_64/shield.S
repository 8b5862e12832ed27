/* A signal handler that turns alignment checking off and goes on to ct_machine_shielded. */
#include <cet.h>

#define RFLAGS_ALIGNMENT_CHECK (1 << 18)

    .text
    .globl ct_machine_shield
    .type ct_machine_shield, @function
ct_machine_shield:
    _CET_ENDBR
    pushfq
    andq $~RFLAGS_ALIGNMENT_CHECK, (%rsp)
    popfq
    jmp *ct_machine_shielded(%rip)
    .size ct_machine_shield, . - ct_machine_shield

    .section .note.GNU-stack, "", @progbits
