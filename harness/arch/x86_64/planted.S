#include "arch/planted.h"

#include <cet.h>
#include <sys/syscall.h>

.macro symbol name
    .globl \name
    .hidden \name
\name:
.endm

    .text
    symbol ct_planted_start
    movabs $CT_STUB_DONE_MARK, %r10
    mov $SYS_getpid, %eax
    syscall
    ud2

    .type ct_planted_handler, @function
    symbol ct_planted_handler
    .cfi_startproc
    _CET_ENDBR
    movabs $CT_PLANTED_MARK, %r10
    mov $SYS_getpid, %eax
    syscall
    xor %r10d, %r10d /* or the caller's next getpid would carry the mark */
    ret
    .cfi_endproc
    .size ct_planted_handler, . - ct_planted_handler

    symbol ct_planted_restorer
    mov $SYS_rt_sigreturn, %rax
    syscall
    symbol ct_planted_end

    .section .note.GNU-stack, "", @progbits
