/* Subjects that step over a divide rightly, and change something else too. */
#include "subjects/x86_64/divide.h"

#define CHANGES(name, change)                                                                      \
    static void step_##name(const delivery *signal) {                                              \
        mcontext_t *saved = &signal->context->uc_mcontext;                                         \
        (change);                                                                                  \
        right_step(signal);                                                                        \
    }                                                                                              \
    SUBJECT(name, .step = step_##name)

enum { ARITHMETIC_FLAGS = 0x8d5, DIRECTION_FLAG = 0x400 };

/* These three are allowed. */
CHANGES(zeroes_quotient, saved->gregs[REG_RAX] = 0)
CHANGES(zeroes_remainder, saved->gregs[REG_RDX] *= instruction_of(signal).operand_width == 8)
CHANGES(flips_arithmetic_flags, saved->gregs[REG_EFL] ^= ARITHMETIC_FLAGS)

CHANGES(zeroes_rdx_of_byte_divide, saved->gregs[REG_RDX] = 0)
CHANGES(zeroes_rcx, saved->gregs[REG_RCX] = 0)
CHANGES(truncates_r15, saved->gregs[REG_R15] &= 0xffffffff)
CHANGES(moves_rsp, saved->gregs[REG_RSP] += 8)
CHANGES(sets_direction_flag, saved->gregs[REG_EFL] |= DIRECTION_FLAG)
CHANGES(clears_direction_flag, saved->gregs[REG_EFL] &= ~DIRECTION_FLAG)
CHANGES(zeroes_xmm15, saved->fpregs->_xmm[15].element[3] = 0)
CHANGES(zeroes_st0, saved->fpregs->_st[0].significand[0] = 0)
CHANGES(empties_x87_stack, saved->fpregs->ftw = 0)
CHANGES(resets_x87_control, saved->fpregs->cwd = 0x37f)
CHANGES(clears_x87_exceptions, saved->fpregs->swd &= 0xff00)
CHANGES(sets_flush_to_zero, saved->fpregs->mxcsr |= 0x8000)
CHANGES(clears_sse_exceptions, saved->fpregs->mxcsr &= ~0x3fU)
CHANGES(masks_sse_exceptions, saved->fpregs->mxcsr |= 0x1f80)

/* The state that AVX adds follows the 512 bytes of FXSAVE and a header, whose first word says which
 * components are in use. */
enum { HEADER_AT = 512, YMM_AT = 576, YMM_IN_USE = 4 };
CHANGES(flips_ymm0, ((unsigned char *)saved->fpregs)[YMM_AT] ^= 1)
CHANGES(drops_avx_state, ((unsigned char *)saved->fpregs)[HEADER_AT] &= (unsigned char)~YMM_IN_USE)
