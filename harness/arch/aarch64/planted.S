#include "arch/planted.h"

#include <sys/syscall.h>

.macro symbol name
    .globl \name
    .hidden \name
\name:
.endm

.macro call_with_mark mark
    movz x3, (\mark) & 0xffff
  .irp shift, 16, 32, 48
    movk x3, ((\mark) >> \shift) & 0xffff, lsl \shift
  .endr
    mov x8, SYS_getpid
    svc 0
.endm

    .text
    .balign 4
    symbol ct_planted_start
    landing_pad
    call_with_mark CT_STUB_DONE_MARK
    udf 0

    .type ct_planted_handler, %function
    symbol ct_planted_handler
    .cfi_startproc
    landing_pad
    call_with_mark CT_PLANTED_MARK
    mov x3, 0 /* or the caller's next getpid would carry the mark */
    ret
    .cfi_endproc
    .size ct_planted_handler, . - ct_planted_handler

    symbol ct_planted_restorer /* the kernel has its own */
    symbol ct_planted_end

    .section .note.GNU-stack, "", %progbits
