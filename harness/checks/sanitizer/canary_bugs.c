#include "checks/sanitizer/canary_bugs.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Through these, neither the optimiser nor another sanitizer sees the bug coming. */
static void *(*volatile allocate)(size_t) = malloc;
static void (*volatile release)(void *) = free;
static volatile int sink;

enum { BLOCK = 16, LEAKED_BLOCKS = 4096 };

void ct_bug_heap_overflow(void) {
    char *block = allocate(BLOCK);
    *(volatile char *)(block + BLOCK) = 1;
    release(block);
}

void ct_bug_use_after_free(void) {
    int *block = allocate(BLOCK);
    release(block);
    sink = *(volatile int *)block;
}

/* Many, because stale pointers to the blocks that were here before may keep dozens reachable. */
void ct_bug_leak(void) {
    for (int i = 0; i < LEAKED_BLOCKS; i++)
        allocate(BLOCK);
}

void ct_bug_signed_overflow(void) {
    volatile int largest = INT_MAX;
    sink = largest + 1;
}

static volatile int divisor;

void ct_bug_divide_by_zero(void) {
    sink = sink / divisor;
}

static volatile long contested;
static atomic_int has_written;

static void *write_contested(void *unused) {
    contested = 1;
    atomic_store_explicit(&has_written, 1, memory_order_relaxed);
    return unused;
}

/* The relaxed flag orders the two writes in time, which TSan needs to be sure of seeing both, but
 * does not synchronise them. */
void ct_bug_data_race(void) {
    pthread_t other;
    if (pthread_create(&other, NULL, write_contested, NULL) != 0)
        return;
    while (!atomic_load_explicit(&has_written, memory_order_relaxed))
        sched_yield();
    contested = 2;
    pthread_join(other, NULL);
}

void ct_bug_uninitialised_read(void) {
    int *block = allocate(BLOCK);
    if (*(volatile int *)block)
        sink = 1;
    release(block);
}
