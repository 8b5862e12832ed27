.macro function name
    .globl \name
    .hidden \name
    .type \name, %function
\name:
    .cfi_startproc
    landing_pad
.endm

.macro end_function name
    .cfi_endproc
    .size \name, . - \name
.endm

    .text
    .balign 4

    function ct_stop_checking_alignment
    ret
    end_function ct_stop_checking_alignment

    function ct_kernel_call
    mov x8, x0
    mov x0, x1
    mov x1, x2
    mov x2, x3
    mov x3, x4
    svc 0
    ret
    end_function ct_kernel_call

/* It never runs: handlers return through the vDSO, which unwinders know. Its address still marks an
 * action as the recorder's own, because the C library does not pass it back to the kernel. */
    function ct_recorder_restorer
    brk 0
    end_function ct_recorder_restorer

    .section .note.GNU-stack, "", %progbits
