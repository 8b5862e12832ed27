#ifndef CT_BASE_CLOCK_H
#define CT_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define CT_MICROSECOND INT64_C(1000)
#define CT_MILLISECOND INT64_C(1000000)
#define CT_SECOND INT64_C(1000000000)

/* Nanoseconds on a clock that never goes back. */
static inline int64_t ct_now(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * CT_SECOND + now.tv_nsec;
}

static inline struct timespec ct_timespec(int64_t nanoseconds) {
    return (struct timespec){nanoseconds / CT_SECOND, nanoseconds % CT_SECOND};
}

#endif
