#define ALIGNMENT_CHECK_FLAG 0x40000

    .text
    .globl ct_stop_checking_alignment
    .hidden ct_stop_checking_alignment
    .type ct_stop_checking_alignment, @function
ct_stop_checking_alignment:
    pushfq
    andq $~ALIGNMENT_CHECK_FLAG, (%rsp)
    popfq
    ret
    .size ct_stop_checking_alignment, . - ct_stop_checking_alignment

    .section .note.GNU-stack, "", @progbits
