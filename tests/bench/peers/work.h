/* The work that every program here does, as many times as BENCH_COUNT says. */
#ifndef CT_TESTS_BENCH_PEERS_WORK_H
#define CT_TESTS_BENCH_PEERS_WORK_H

#include <stdlib.h>

static inline int bench_count(void) {
    const char *count = getenv("BENCH_COUNT");
    return count ? (int)strtol(count, NULL, 10) : 1;
}

static int *volatile nowhere;

/* A store through NULL; or in an ASan build, into freed memory. */
__attribute__((noinline)) static void crash(void) {
#ifdef BENCH_USE_AFTER_FREE
    nowhere = (int *)malloc(sizeof(int));
    free(nowhere);
#endif
    *nowhere = 1; /* NOLINT(clang-analyzer-unix.Malloc): the bug that is measured */
}

#endif
