/* Mistakes that make the C library abort. */
#undef NDEBUG /* the assertion has to fail in release builds too */

#include "crashers/crasher.h"

#include <assert.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

/* Every sanitizer runtime that has an allocator defines this, and UBSan's does not. The test is
 * made at run time because the program may be instrumented when this file is not. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern size_t __sanitizer_get_allocated_size(const volatile void *block)
    __attribute__((weak, visibility("default")));

/* There is nothing here for an optimiser to remove. */
CT_CRASHER(abort) void ct_crash_abort(void) {
    abort();
}

/* The volatile condition makes this a real test at run time. */
CT_CRASHER(assert) void ct_crash_assert(void) {
    volatile bool invariant_holds = false;
    assert(invariant_holds);
}

/* The volatile pointer stops the compiler from pairing malloc with free and removing both. */
CT_CRASHER(double_free) void ct_crash_double_free(void) {
    if (__sanitizer_get_allocated_size) {
        ct_note_obstacle("a sanitizer replaces the allocator, so the C library never sees the "
                         "double free",
                         0);
        return;
    }
    void *volatile block = malloc(1);
    if (!block) {
        ct_note_obstacle("cannot allocate a block", errno);
        return;
    }
    free(block);
    free(block); // NOLINT(clang-analyzer-unix.Malloc)
    CT_KEEP_FRAME();
}
