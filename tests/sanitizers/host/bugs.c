#include "bugs.h"

#include "host.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

#define APART __attribute__((noinline))

static void *(*volatile allocate)(size_t) = malloc;
static void (*volatile release)(void *) = free;
static volatile int *volatile nowhere;
static volatile int zero;
static volatile int sink;

APART CT_NO_SANITIZE void store_to_null(void) {
    *nowhere = 1;
}

APART CT_NO_SANITIZE void divide_by_zero(void) {
    sink = sink / zero;
    ON_AARCH64(__asm__ volatile("ldxr wzr, [%0]" : : "r"((unsigned long)&sink | 15)));
}

/* clang's UBSan does not check a volatile access. */
APART void checked_store_to_null(void) {
    *(int *)nowhere = 1;
}

APART void checked_divide_by_zero(void) {
    sink = sink / zero;
}

APART void overflow_an_int(void) {
    volatile int largest = INT_MAX;
    sink = largest + 1;
}

/* Several, because a stale copy of the last pointer may linger. */
APART void leak(size_t size) {
    for (int i = 0; i < 8; i++)
        allocate(size);
}

static void shift_too_far(void) {
    sink = 1 << (zero + 40);
}

static void use_after_free(void) {
    volatile int *block = allocate(sizeof *block);
    release((void *)block);
    sink = *block;
}

static void free_twice(void) {
    void *block = allocate(1);
    release(block);
    release(block);
    sink = 0; /* A tail call would take this function out of the report. */
}

static void branch_on_garbage(void) {
    volatile int *block = allocate(sizeof *block);
    if (*block)
        sink = 1;
    release((void *)block);
}

static volatile long contested;
static atomic_int has_written;

static void *write_contested(void *unused) {
    contested = 1;
    atomic_store_explicit(&has_written, 1, memory_order_relaxed);
    return unused;
}

static void race(void) {
    pthread_t other;
    if (pthread_create(&other, NULL, write_contested, NULL) != 0)
        return;
    while (!atomic_load_explicit(&has_written, memory_order_relaxed))
        sched_yield();
    contested = 2;
    pthread_join(other, NULL);
}

size_t reported_bugs(bug *bugs) {
    static const char ubsan[] = "UndefinedBehaviorSanitizer";
    bug *next = bugs;
    if (build.ubsan)
        *next++ = (bug){overflow_an_int, ubsan, "signed-integer-overflow", !build.ubsan_recovers};
    if (build.asan) {
        *next++ = (bug){use_after_free, "AddressSanitizer", "heap-use-after-free", true};
        *next++ = (bug){free_twice, "AddressSanitizer", "double-free", true};
    } else if (build.ubsan) {
        *next++ = (bug){shift_too_far, ubsan, "shift", !build.ubsan_recovers};
    }
    if (build.tsan)
        *next++ = (bug){race, "ThreadSanitizer", "data-race", false};
    if (build.msan)
        *next++ = (bug){branch_on_garbage, "MemorySanitizer", "use-of-uninitialized-value", true};
    return (size_t)(next - bugs);
}
