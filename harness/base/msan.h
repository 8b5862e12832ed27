/* MemorySanitizer cannot see what the kernel or an uninstrumented library writes, and an installed
 * crashtest is such a library itself. So the harness is never built with it, and these keep its
 * checks of the C library's arguments off while our code runs. They do nothing in other builds. */
#ifndef CT_BASE_MSAN_H
#define CT_BASE_MSAN_H

#include <stddef.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((weak)) void __msan_scoped_disable_interceptor_checks(void);
__attribute__((weak)) void __msan_scoped_enable_interceptor_checks(void);
__attribute__((weak)) void __msan_unpoison(const volatile void *memory, size_t size);
__attribute__((weak)) void __msan_unpoison_param(size_t count);
/* NOLINTEND(bugprone-reserved-identifier) */

/* These two nest. */
static inline void ct_msan_enter_harness(void) {
    if (__msan_scoped_disable_interceptor_checks)
        __msan_scoped_disable_interceptor_checks();
}

static inline void ct_msan_leave_harness(void) {
    if (__msan_scoped_enable_interceptor_checks)
        __msan_scoped_enable_interceptor_checks();
}

/* For memory that is handed to the user. */
static inline void ct_msan_mark_written(const void *memory, size_t size) {
    if (__msan_unpoison)
        __msan_unpoison(memory, size);
}

/* Just before a call of the user's code. */
static inline void ct_msan_mark_arguments(size_t count) {
    if (__msan_unpoison_param)
        __msan_unpoison_param(count);
}

#endif
