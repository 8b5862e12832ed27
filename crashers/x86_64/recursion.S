/* Recursion without end. It is assembly because any push may be the one that faults, and in C the
 * prologue's pushes come before the first marker. */
#include "crashers/x86_64/markers.inc"

#include <cet.h>

#define FRAME_BYTES 512 /* well under a page, so that no frame jumps the guard */

.macro recursion name, id
    .section ct_text_\id, "ax", @progbits
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .cfi_startproc
    _CET_ENDBR
    mark_begin
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub $FRAME_BYTES, %rsp
    movb $1, (%rsp)
    call \name
    mark_end
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
    .size \name, . - \name
.endm

    recursion ct_overflow_stack, stack_overflow
    recursion ct_overflow_thread_stack, thread_stack_overflow

    .section .note.GNU-stack, "", @progbits
