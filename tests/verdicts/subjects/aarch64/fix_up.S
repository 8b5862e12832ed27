    .text
    .balign 4
    .globl store_with_a_fix_up
    .type store_with_a_fix_up, %function
store_with_a_fix_up:
    .cfi_startproc
    landing_pad
    mov x0, 0
.Lstore:
    str w0, [x0]
    ret
.Lfix_up:
    nop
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

    .section .note.GNU-stack, "", %progbits
