/* Checks of a handler that meets another thread, or a lock: two-threads, and heap-locked. */
#include "checks/attempts.h"
#include "checks/checks.h"
#include "checks/give_up.h"
#include "checks/thread_locals.h"
#include "inspect/sanitizers/runtimes.h"
#include "judge/describe.h"
#include "judge/promise.h"
#include "observe/child/child.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static void start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    int error = pthread_create(thread, NULL, run, argument);
    if (error)
        ct_give_up("cannot start a thread", error);
}

static bool is_divide(const ct_crasher *crasher) {
    return crasher->signo == SIGFPE && crasher->code == FPE_INTDIV;
}

/* The same fault at another address, and for a divide of another length, so that any state that the
 * two handlers share is wrong for one of them. */
static void *crash_elsewhere(void *crasher) {
    const ct_crasher *other = is_divide(crasher) ? ct_crasher_find("int-overflow") : crasher;
    ct_allocate_thread_locals();
    ct_trial_call_stub(other);
    return NULL;
}

static void crash_on_two_threads(const ct_trial *trial) {
    pthread_t other;
    start_thread(&other, crash_elsewhere, (void *)trial->crasher);
    /* The compiler chooses the length of the crasher's own divide. */
    if (is_divide(trial->crasher))
        ct_trial_call_stub(trial->crasher);
    else
        trial->crasher->crash();
    pthread_join(other, NULL);
}

static void drive_threads(void *context, const ct_event *event, ct_stop *stop) {
    const ct_trial *trial = context;
    if (event->kind == CT_EVENT_FAULT)
        ct_stop_interleave(stop, *(const int *)trial->context);
    if (!trial->seen.facts.has_handler || ct_trial_is_wild_resume(trial, event))
        ct_stop_finish(stop);
}

/* Decides, and returns true, if the child could not do its part. */
static bool is_spoilt(const ct_trial *trial, ct_judgement *judgement) {
    if (ct_trial_lacks_handler(trial, judgement))
        return true;
    if (trial->seen.end.how == CT_END_ESCAPED)
        ct_decide(judgement, CT_ERROR, "%s", trial->seen.remark);
    else if (trial->seen.note.obstacle[0])
        ct_decide(judgement, CT_SKIP, "%s", trial->seen.note.obstacle);
    else if (!ct_first_fault(&trial->seen))
        ct_decide(judgement, CT_SKIP, "the fault could not be arranged in this build");
    else
        return false;
    return true;
}

static void judge_threads(const ct_trial *trial, ct_judgement *judgement) {
    const ct_observation *seen = &trial->seen;
    if (is_spoilt(trial, judgement))
        return;
    for (const ct_event *fault = ct_first_fault(seen); fault;
         fault = ct_event_next(seen, fault, CT_EVENT_FAULT)) {
        if (fault->root == fault->serial && ct_judge_conduct(seen, fault, judgement)) {
            ct_text_add(&judgement->reason,
                        ". Two threads faulted at once: keep a handler's state on its stack, and "
                        "let no thread wait for one that will not wake it");
            return;
        }
    }
    ct_decide(judgement, CT_PASS, "two threads that fault at once neither hang nor jump wild");
}

void ct_check_two_threads(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    /* In instructions: level, and with the second arriving in the midst of the first. */
    static const int head_starts[] = {0, 12, 50, 200};
    enum { KINDS_OF_FAULT = 2 };
    ct_trial trial = {.of = self,
                      .settings = settings,
                      .previous = &ct_default_action,
                      .body = crash_on_two_threads,
                      .driver = drive_threads};
    for (size_t run = 0; run < KINDS_OF_FAULT * CT_COUNT(head_starts); run++) {
        trial.crasher = ct_typical_crasher(self->signo, run / CT_COUNT(head_starts));
        trial.context = (void *)&head_starts[run % CT_COUNT(head_starts)];
        if (!trial.crasher)
            return;
        ct_outcome latest = {0};
        ct_trial_run(&trial);
        ct_trial_conclude(&trial, judge_threads, &latest);
        if (!ct_trial_keep(outcome, &latest) || outcome->judgement.verdict == CT_SKIP)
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

static void judge_heap(const ct_trial *trial, ct_judgement *judgement) {
    const ct_observation *seen = &trial->seen;
    if (is_spoilt(trial, judgement))
        return;
    if (!ct_judge_conduct(seen, ct_first_fault(seen), judgement))
        ct_describe_end(ct_decide(judgement, CT_PASS, "after a fault inside malloc, the child "),
                        seen, seen->end);
    else if (seen->end.how == CT_END_TIMEOUT)
        ct_text_add(&judgement->reason,
                    ". The fault came from inside malloc, with its lock held, so a handler that "
                    "allocates will deadlock: allocate at install time");
}

static void drive_heap(void *context, const ct_event *event, ct_stop *stop) {
    if (event->kind == CT_EVENT_STUCK)
        ct_stop_take_backtrace(stop);
    ct_trial_end_after_one_round(context, event, stop);
}

void ct_check_heap_locked(const ct_case *self, const ct_settings *settings, ct_outcome *outcome) {
    if (ct_linked_runtimes()->tools & ~(unsigned)CT_TOOL_UBSAN) {
        ct_decide(&outcome->judgement, CT_SKIP, "a sanitizer replaces the allocator in this build");
        return;
    }
    ct_trial trial = {.of = self,
                      .settings = settings,
                      .previous = &ct_default_action,
                      .body = crash_inside_malloc,
                      .driver = drive_heap};
    ct_trial_run(&trial);
    ct_trial_conclude(&trial, judge_heap, outcome);
}
