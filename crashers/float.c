/* Floating-point operations that trap, in plain C. Compilers assume that these never trap, so in
 * each one the volatile operands and result pin it between the unmasking and the restoring. */
#include "crashers/crasher.h"
#include "crashers/float_traps.h"

#include <fenv.h>
#include <float.h>

/* Volatile operands: clang folds a visible 1.0 / 0.0 to infinity. */
CT_CRASHER(float_div) void ct_crash_float_div(void) {
    ct_float_state saved;
    if (!ct_float_trap(FE_DIVBYZERO, &saved))
        return;
    volatile double one = 1.0;
    volatile double zero = 0.0;
    CT_MARK_BEGIN();
    volatile double result = one / zero;
    CT_MARK_END();
    (void)result;
    ct_float_restore(&saved);
}

/* A volatile operand, or the product folds to infinity. */
CT_CRASHER(float_overflow) void ct_crash_float_overflow(void) {
    ct_float_state saved;
    if (!ct_float_trap(FE_OVERFLOW, &saved))
        return;
    volatile double huge = DBL_MAX;
    CT_MARK_BEGIN();
    volatile double result = huge * huge;
    CT_MARK_END();
    (void)result;
    ct_float_restore(&saved);
}

/* A volatile operand, or the product folds to zero. */
CT_CRASHER(float_underflow) void ct_crash_float_underflow(void) {
    ct_float_state saved;
    if (!ct_float_trap(FE_UNDERFLOW, &saved))
        return;
    volatile double tiny = DBL_MIN;
    CT_MARK_BEGIN();
    volatile double result = tiny * tiny;
    CT_MARK_END();
    (void)result;
    ct_float_restore(&saved);
}

/* Two separate volatiles, so that even -ffast-math cannot fold x / x to 1. */
CT_CRASHER(float_invalid) void ct_crash_float_invalid(void) {
    ct_float_state saved;
    if (!ct_float_trap(FE_INVALID, &saved))
        return;
    volatile double dividend = 0.0;
    volatile double divisor = 0.0;
    CT_MARK_BEGIN();
    volatile double result = dividend / divisor;
    CT_MARK_END();
    (void)result;
    ct_float_restore(&saved);
}

/* Volatile operands, or the compiler does the rounding. */
CT_CRASHER(float_inexact) void ct_crash_float_inexact(void) {
    ct_float_state saved;
    if (!ct_float_trap(FE_INEXACT, &saved))
        return;
    volatile double one = 1.0;
    volatile double three = 3.0;
    CT_MARK_BEGIN();
    volatile double result = one / three;
    CT_MARK_END();
    (void)result;
    ct_float_restore(&saved);
}
