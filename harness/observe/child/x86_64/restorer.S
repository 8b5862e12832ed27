#include <cet.h>
#include <sys/syscall.h>

#define DEF_CFA_EXPRESSION 0x0f
#define EXPRESSION 0x10
#define DEREFERENCE 0x06
/* The stack pointer points at a ucontext_t, whose registers start 40 bytes in. */
#define SAVED(index) 0x77, ((40 + 8 * (index)) & 0x7f) | 0x80, (40 + 8 * (index)) >> 7
#define SAVED_RSP 15

    .text
    .globl ct_recorder_restorer
    .hidden ct_recorder_restorer
    .type ct_recorder_restorer, @function
    .cfi_startproc simple
    .cfi_signal_frame
    .cfi_escape DEF_CFA_EXPRESSION, 4, SAVED(SAVED_RSP), DEREFERENCE
    .set slot, 0
    /* DWARF's numbers of the registers, in the order of the context. */
    .irp number, 8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16
    .cfi_escape EXPRESSION, \number, 3, SAVED(slot)
    .set slot, slot + 1
    .endr
    /* Unwinders look up the byte before a return address. */
    nop
ct_recorder_restorer:
    movq $SYS_rt_sigreturn, %rax
    syscall
    .cfi_endproc
    .size ct_recorder_restorer, . - ct_recorder_restorer

    .section .note.GNU-stack, "", @progbits
