/* Recursion without end. It is assembly because the store that faults is the prologue's, which in
 * C comes before the first marker. */
#include "crashers/aarch64/markers.inc"

#define FRAME_BYTES 512 /* well under a page, so that no frame jumps the guard */

.macro recursion name, id
    .section ct_text_\id, "ax", %progbits
    .balign 4
    .globl \name
    .hidden \name
    .type \name, %function
\name:
    .cfi_startproc
    landing_pad
    mark_begin
    stp x29, x30, [sp, -FRAME_BYTES]!
    .cfi_def_cfa_offset FRAME_BYTES
    .cfi_offset x29, -FRAME_BYTES
    .cfi_offset x30, -FRAME_BYTES + 8
    mov x29, sp
    bl \name
    mark_end
    brk 0
    .cfi_endproc
    .size \name, . - \name
.endm

    recursion ct_overflow_stack, stack_overflow
    recursion ct_overflow_thread_stack, thread_stack_overflow

    .section .note.GNU-stack, "", %progbits
