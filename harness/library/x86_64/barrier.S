#include <cet.h>

#define PC_RELATIVE_4_BYTES 0x1b

    .text
    .globl ct_call_behind_barrier
    .hidden ct_call_behind_barrier
    .type ct_call_behind_barrier, @function
ct_call_behind_barrier:
    .cfi_startproc
    .cfi_personality PC_RELATIVE_4_BYTES, ct_body_personality
    _CET_ENDBR
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    call *%rsi
    pop %rbp
    .cfi_def_cfa_offset 8
    ret
    .cfi_endproc
    .size ct_call_behind_barrier, . - ct_call_behind_barrier

    .section .note.GNU-stack, "", @progbits
