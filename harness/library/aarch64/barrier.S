#define PC_RELATIVE_4_BYTES 0x1b

    .text
    .balign 4
    .globl ct_call_behind_barrier
    .hidden ct_call_behind_barrier
    .type ct_call_behind_barrier, %function
ct_call_behind_barrier:
    .cfi_startproc
    .cfi_personality PC_RELATIVE_4_BYTES, ct_body_personality
    landing_pad
    stp x29, x30, [sp, -16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    blr x1
    ldp x29, x30, [sp], 16
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    ret
    .cfi_endproc
    .size ct_call_behind_barrier, . - ct_call_behind_barrier

    .section .note.GNU-stack, "", %progbits
