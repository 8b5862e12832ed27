/* A buffer overrun for the stack protector, which the build turns on for this file. */
#include "crashers/crasher.h"

/* The volatile pointer hides the buffer's size from the optimiser and from _FORTIFY_SOURCE. The
 * canary lies between the buffer and the frame address; stopping there spares the return address,
 * so a backtrace still works. */
CT_CRASHER(stack_smash) void ct_crash_stack_smash(void) {
    char buffer[16];
    volatile char *volatile cursor = buffer;
    while (cursor != __builtin_frame_address(0))
        *cursor++ = 'A';
}
