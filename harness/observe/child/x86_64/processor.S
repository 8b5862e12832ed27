#include <cet.h>

#define ALIGNMENT_CHECK_FLAG 0x40000

    .text
    .globl ct_stop_checking_alignment
    .hidden ct_stop_checking_alignment
    .type ct_stop_checking_alignment, @function
ct_stop_checking_alignment:
    _CET_ENDBR
    pushfq
    andq $~ALIGNMENT_CHECK_FLAG, (%rsp)
    popfq
    ret
    .size ct_stop_checking_alignment, . - ct_stop_checking_alignment

    .globl ct_kernel_call
    .hidden ct_kernel_call
    .type ct_kernel_call, @function
ct_kernel_call:
    .cfi_startproc
    _CET_ENDBR
    mov %rdi, %rax
    mov %rsi, %rdi
    mov %rdx, %rsi
    mov %rcx, %rdx
    mov %r8, %r10
    syscall
    ret
    .cfi_endproc
    .size ct_kernel_call, . - ct_kernel_call

    .section .note.GNU-stack, "", @progbits
