/* Waiting on a word of shared memory. Async-signal-safe. */
#ifndef CT_OBSERVE_FUTEX_H
#define CT_OBSERVE_FUTEX_H

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline void ct_futex_set(atomic_int *word, int value) {
    atomic_store(word, value);
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static inline void ct_futex_wait_while(atomic_int *word, int value) {
    while (atomic_load(word) == value)
        syscall(SYS_futex, word, FUTEX_WAIT, value, NULL, NULL, 0);
}

#endif
