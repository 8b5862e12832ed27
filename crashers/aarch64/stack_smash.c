/* A buffer overrun for the stack protector, which the build turns on for this file. */
#include "crashers/crasher.h"

#include <stdint.h>

extern uintptr_t __stack_chk_guard; /* NOLINT(bugprone-reserved-identifier): the ABI's name */

/* The volatile pointer hides the buffer's size from the optimiser and from _FORTIFY_SOURCE.
 * Compilers disagree on which side of the buffer the return address lies, so the overrun stops at
 * the canary itself, and a backtrace still works. */
CT_CRASHER(stack_smash) void ct_crash_stack_smash(void) {
    uintptr_t buffer[2];
    buffer[0] = buffer[1] = 0;
    static volatile uintptr_t *volatile cursor;
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it reads past the end */
    for (cursor = buffer; *cursor != __stack_chk_guard; cursor++)
        *cursor = UINT64_C(0x4141414141414141);
    *cursor = UINT64_C(0x4141414141414141);
    cursor = 0;
}
