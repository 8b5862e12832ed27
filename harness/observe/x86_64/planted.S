#include "observe/planted.h"

#include <sys/syscall.h>

    .text
    .globl ct_planted_handler
    .hidden ct_planted_handler
    .type ct_planted_handler, @function
ct_planted_handler:
    .cfi_startproc
    movabs $CT_PLANTED_MARK, %r10
    mov $SYS_getpid, %eax
    syscall
    xor %r10d, %r10d /* or the caller's next getpid would carry the mark */
    ret
    .cfi_endproc
    .size ct_planted_handler, . - ct_planted_handler

    .section .note.GNU-stack, "", @progbits
