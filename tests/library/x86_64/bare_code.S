#include <cet.h>

    .text
    .globl exit_through_bare_code
    .type exit_through_bare_code, @function
exit_through_bare_code:
    _CET_ENDBR
    sub $8, %rsp
    mov $3, %edi
    call exit@PLT
    ud2
    .size exit_through_bare_code, . - exit_through_bare_code

    .globl divide_by_zero_with_sp
    .type divide_by_zero_with_sp, @function
divide_by_zero_with_sp:
    _CET_ENDBR
    mov %rdi, %rsp
    xor %ecx, %ecx
    div %ecx
    ud2
    .size divide_by_zero_with_sp, . - divide_by_zero_with_sp

    .section .note.GNU-stack, "", @progbits
