    .text
    .balign 4
    .globl exit_through_bare_code
    .type exit_through_bare_code, %function
exit_through_bare_code:
    landing_pad
    sub sp, sp, 16
    mov w0, 3
    bl exit
    mrs xzr, sctlr_el1
    .size exit_through_bare_code, . - exit_through_bare_code

    .globl divide_by_zero_with_sp
    .type divide_by_zero_with_sp, %function
divide_by_zero_with_sp:
    landing_pad
    and sp, x0, -16
    udf 0
    .size divide_by_zero_with_sp, . - divide_by_zero_with_sp

    .section .note.GNU-stack, "", %progbits
