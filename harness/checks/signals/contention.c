/* Checks of a handler that meets another thread, or a lock: two-threads, and heap-locked. */
#include "checks/signals/checks.h"

#include "checks/child_skip.h"
#include "observe/subscribers/subscribers.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static void start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    int error = pthread_create(thread, NULL, run, argument);
    if (error)
        ct_child_skip("cannot start a thread", error);
}

static bool is_divide(const ct_crasher *crasher) {
    return crasher->signo == SIGFPE && crasher->code == FPE_INTDIV;
}

/* The same fault at another address, and for a divide of another length, so that any state that the
 * two handlers share is wrong for one of them. */
static void *crash_elsewhere(void *crasher) {
    const ct_crasher *other = is_divide(crasher) ? ct_crasher_find("int-overflow") : crasher;
    ct_allocate_thread_locals();
    ct_call_stub(other);
    return NULL;
}

static void crash_on_two_threads(const ct_trial *trial) {
    pthread_t other;
    start_thread(&other, crash_elsewhere, (void *)trial->crasher);
    /* The compiler chooses the length of the crasher's own divide. */
    if (is_divide(trial->crasher))
        ct_call_stub(trial->crasher);
    else
        trial->crasher->crash();
    pthread_join(other, NULL);
}

void ct_check_two_threads(ct_trial trial, ct_outcome *outcome) {
    /* In instructions: level, and with the second arriving in the midst of the first. */
    static const int head_starts[] = {0, 12, 50, 200};
    enum { KINDS_OF_FAULT = 2 };
    /* With two, one may end the process while the other is about to report a sanitizer's finding. */
    ct_try_also(trial, ct_typical_crasher(trial.signo, 0), outcome);
    if (outcome->judgement.verdict == CT_FAILED || outcome->judgement.verdict == CT_ERRED)
        return;
    ct_outcome_free(outcome);
    trial.body = crash_on_two_threads;
    trial.until = NULL;
    trial.claims.circumstance = CT_CAUSE_TWO_THREADS;
    for (size_t run = 0; run < KINDS_OF_FAULT * CT_COUNT(head_starts); run++) {
        trial.crasher = ct_typical_crasher(trial.signo, run / CT_COUNT(head_starts));
        trial.subscribers[0] = ct_lockstep(&head_starts[run % CT_COUNT(head_starts)]);
        if (!trial.crasher || !ct_try_and_keep(ct_try, trial, outcome) ||
            outcome->judgement.verdict == CT_SKIPPED)
            return;
    }
}

static void *do_nothing(void *unused) {
    return unused;
}

static void *(*volatile allocate)(size_t) = malloc;
enum { BLOCK = 100 * 1000 };

/* A block between two more of ours, so that it merges with no other when it is freed, and its
 * header's page holds nothing of the subject's. The heap may have holes to fill first. */
static char *allocate_between_two(void) {
    enum { MOST_TRIES = 1000, MOST_OVERHEAD = 32 };
    char *blocks[3] = {0};
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        blocks[0] = blocks[1];
        blocks[1] = blocks[2];
        blocks[2] = allocate(BLOCK);
        if ((uintptr_t)blocks[1] - (uintptr_t)blocks[0] - BLOCK <= MOST_OVERHEAD &&
            (uintptr_t)blocks[2] - (uintptr_t)blocks[1] - BLOCK <= MOST_OVERHEAD)
            return blocks[1];
    }
    return NULL;
}

/* A handler's small allocation must not be served from there, with no lock. A cached chunk counts
 * as in use, so a size's cache is empty once an allocation has added just one chunk to the count:
 * it adds none on a hit, and more if it refills the cache from the heap. */
static void empty_the_thread_cache(void) {
    enum { SMALLEST_CHUNK = 32, LARGEST_CACHED = 1040, STEP = 16, MOST_TRIES = 10000 };
    for (size_t chunk = SMALLEST_CHUNK; chunk <= LARGEST_CACHED; chunk += STEP) {
        size_t added = 0;
        for (int tries = 0; tries < MOST_TRIES && (added == 0 || added >= 2 * chunk); tries++) {
            size_t before = mallinfo2().uordblks;
            allocate(chunk - sizeof(size_t));
            added = mallinfo2().uordblks - before;
        }
    }
}

/* malloc locks its arena only in a process that has had a second thread. It then faults on the
 * header of the free block that it looks at first. */
static void crash_inside_malloc(const ct_trial *trial) {
    (void)trial;
    pthread_t other;
    start_thread(&other, do_nothing, NULL);
    pthread_join(other, NULL);
    empty_the_thread_cache();
    char *block = allocate_between_two();
    if (!block)
        return;
    uintptr_t page = (uintptr_t)getpagesize();
    void *header_page = (void *)(((uintptr_t)block - sizeof(size_t)) & -page);
    free(block);
    mprotect(header_page, page, PROT_NONE);
    allocate(BLOCK);
}

void ct_check_heap_locked(ct_trial trial, ct_outcome *outcome) {
    trial.needs |= CT_NEEDS_LIBC_MALLOC;
    trial.body = crash_inside_malloc;
    trial.claims.circumstance = CT_CAUSE_HEAP_LOCKED;
    ct_try(trial, outcome);
}
