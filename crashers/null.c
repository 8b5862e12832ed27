/* Uses of a null pointer, in plain C. */
#include "crashers/crasher.h"

#include <stddef.h>

/* What it points to is not volatile: clang's UBSan leaves volatile accesses alone, and these are
 * meant to be the ordinary accesses that it reports. */
static int *volatile null_pointer;

/* The volatile pointer hides the null, and the volatile result keeps the load. */
CT_CRASHER(null_read) void ct_crash_null_read(void) {
    CT_MARK_BEGIN();
    volatile int value = *null_pointer;
    CT_MARK_END();
    (void)value;
}

/* The volatile pointer is a global: gcc -O2 sees that a local one points to no object, and deletes
 * the store as dead. */
CT_CRASHER(null_write) void ct_crash_null_write(void) {
    CT_MARK_BEGIN();
    *null_pointer = 1;
    CT_MARK_END();
}

/* The volatile pointer hides the null, which would make the call unreachable code. */
CT_CRASHER(null_call) void ct_crash_null_call(void) {
    void (*volatile function)(void) = NULL;
    function(); // NOLINT(clang-analyzer-core.CallAndMessage)
    CT_KEEP_FRAME();
}
