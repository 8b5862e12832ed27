/* Integer divisions that trap, in plain C. */
#include "crashers/crasher.h"

#include <limits.h>

/* The dividend is volatile too: compilers turn a constant 1 / x into a comparison. */
CT_CRASHER(int_div) void ct_crash_int_div(void) {
    volatile int dividend = 1;
    volatile int divisor = 0;
    CT_MARK_BEGIN();
    volatile int quotient = dividend / divisor; // NOLINT(clang-analyzer-core.DivideZero)
    CT_MARK_END();
    (void)quotient;
}

/* A visible -1 would turn the division into a negation, which does not trap. */
CT_CRASHER(int_overflow) void ct_crash_int_overflow(void) {
    volatile int dividend = INT_MIN;
    volatile int divisor = -1;
    CT_MARK_BEGIN();
    volatile int quotient = dividend / divisor;
    CT_MARK_END();
    (void)quotient;
}
