/* Checks of a handler that meets another thread, or a lock: two-threads, and heap-locked. */
#include "checks/attempts.h"
#include "checks/checks.h"
#include "inspect/runtimes.h"
#include "judge/describe.h"
#include "judge/promise.h"
#include "observe/child/child.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static void start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    if (pthread_create(thread, NULL, run, argument) != 0)
        ct_child_escape("cannot start a thread");
}

/* The same fault at another address, and for a divide of another length, so that any state that the
 * two handlers share is wrong for one of them. */
static void *crash_elsewhere(void *crasher) {
    const ct_crasher *own = crasher;
    const ct_crasher *other =
        own->code == FPE_INTDIV && own->signo == SIGFPE ? ct_crasher_find("int-overflow") : own;
    ct_trial_call_stub(other);
    return NULL;
}

static void crash_on_two_threads(const ct_trial *trial) {
    pthread_t other;
    start_thread(&other, crash_elsewhere, (void *)trial->crasher);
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

/* malloc locks its arena only in a process that has had a second thread. It then faults on the
 * header of the free block that it looks at first. */
static void crash_inside_malloc(const ct_trial *trial) {
    enum { BLOCK = 100 * 1000, LARGEST_CACHED = 1040, STEP = 16, CACHED_OF_EACH = 8 };
    static void *(*volatile allocate)(size_t) = malloc;
    (void)trial;
    pthread_t other;
    start_thread(&other, do_nothing, NULL);
    pthread_join(other, NULL);
    /* A handler's small allocation must not be served from the thread's cache, with no lock. */
    for (size_t size = STEP; size <= LARGEST_CACHED; size += STEP)
        for (int i = 0; i < CACHED_OF_EACH; i++)
            allocate(size);
    allocate(BLOCK);
    char *block = allocate(BLOCK);
    allocate(BLOCK);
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
