#include <cet.h>

/* Each immediate is four nops, so a resume inside it does no harm. */
    .text
    .globl store_with_a_fix_up
    .type store_with_a_fix_up, @function
store_with_a_fix_up:
    .cfi_startproc
    _CET_ENDBR
    xor %eax, %eax
.Lstore:
    movl $0x90909090, (%rax)
    ret
.Lfix_up:
    mov $0x90909090, %eax
    ret
    .cfi_endproc
    .size store_with_a_fix_up, . - store_with_a_fix_up

/* The labels are data, since a symbol in the code would mark the start of an instruction. */
    .section .data.rel.ro, "aw"
    .balign 8
    .globl fix_up, inside_the_store, inside_the_fix_up
    .hidden fix_up, inside_the_store, inside_the_fix_up
fix_up:
    .quad .Lfix_up
inside_the_store:
    .quad .Lstore + 2
inside_the_fix_up:
    .quad .Lfix_up + 1

    .section .note.GNU-stack, "", @progbits
