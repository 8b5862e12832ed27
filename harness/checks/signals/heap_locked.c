/* heap-locked: glibc's malloc is made to fault on a free block's header, with its arena locked. */
#include "checks/signals/checks.h"

#include "base/memory.h"
#include "inspect/task.h"
#include "observe/tracer/control.h"
#include "observe/tracer/detour.h"
#include "run/steering.h"

#include <sys/mman.h>

#define BETWEEN_LOOKS (10 * CT_MILLISECOND)

enum { MALLOC, FREE, ERRNO_LOCATION, PTHREAD_CREATE, FUNCTION_COUNT };
enum { BLOCK = 100 * 1000, WORD = sizeof(uintptr_t) };

typedef struct {
    uintptr_t functions[FUNCTION_COUNT];
    uintptr_t arena; /* an address in it, a little past its lock */
    pid_t victim;
    int64_t next_look;
} heap;

/* Zeroes the block at `address` if it is the thread's cache, which holds the one just freed. */
static bool clear_if_cache(ct_stop *stop, uintptr_t address, uintptr_t freed) {
    enum { FLAG_BITS = 7 };
    uintptr_t words[128];
    size_t size = (ct_memory_word(stop->thread->id, address - WORD) & ~(size_t)FLAG_BITS) - WORD;
    if (size > sizeof words || ct_memory_read(stop->thread->id, address, words, size) != size ||
        size < sizeof words / 2 || !memmem(words, size, &freed, WORD))
        return false;
    ct_stop_write(stop, address, memset(words, 0, size), size);
    return true;
}

/* A handler's small allocation must not be served from there, with no lock. The pointer to the
 * cache lies among the C library's thread-local variables, as errno does. Two allocations leave
 * room in it for the block that gives it away. */
static bool empty_the_thread_cache(const uintptr_t *functions, ct_stop *stop) {
    enum { REACH = 32 * WORD };
    uintptr_t near = 0;
    uintptr_t freed = 0;
    if (!ct_subject_call(stop, functions[ERRNO_LOCATION], 0, &near) ||
        !ct_subject_call(stop, functions[MALLOC], 1, NULL) ||
        !ct_subject_call(stop, functions[MALLOC], 1, &freed) ||
        !ct_subject_call(stop, functions[FREE], freed, NULL))
        return false;
    near -= near % WORD;
    for (uintptr_t at = near - REACH; at < near + REACH; at += WORD)
        if (clear_if_cache(stop, ct_memory_word(stop->thread->id, at), freed))
            return true;
    return ct_session_give_up(stop->session, "the allocator has no thread cache like glibc's");
}

/* A block between two more of ours, so that it merges with no other when it is freed, and its
 * header's page holds nothing of the subject's. The heap may have holes to fill first. */
static uintptr_t allocate_between_two(const uintptr_t *functions, ct_stop *stop) {
    enum { MOST_TRIES = 1000, MOST_OVERHEAD = 32 };
    uintptr_t blocks[3] = {0};
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        blocks[0] = blocks[1];
        blocks[1] = blocks[2];
        if (!ct_subject_call(stop, functions[MALLOC], BLOCK, &blocks[2]))
            return 0;
        if (blocks[1] - blocks[0] - BLOCK <= MOST_OVERHEAD &&
            blocks[2] - blocks[1] - BLOCK <= MOST_OVERHEAD)
            return blocks[1];
    }
    return ct_session_give_up(stop->session, "the allocator lays no blocks side by side");
}

/* malloc locks its arena only in a process that has had a second thread. */
static void crash_inside_malloc(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    static const char *const names[] = {"malloc", "free", "__errno_location", "pthread_create",
                                        NULL};
    const ct_subject_type *type = self->context;
    heap *state = self->state;
    uintptr_t *functions = state->functions;
    uintptr_t unused = 0;
    if (event->kind != CT_EVENT_READY || !ct_subject_find(type, stop, names, functions) ||
        !ct_subject_start_thread(type, stop, functions[PTHREAD_CREATE], ct_stubs_end, 0, &unused) ||
        !empty_the_thread_cache(functions, stop))
        return;
    uintptr_t block = allocate_between_two(functions, stop);
    if (!block || !ct_subject_call(stop, functions[FREE], block, NULL))
        return;
    state->victim = event->thread;
    state->arena = ct_memory_word(event->thread, block + WORD);
    uintptr_t page = (uintptr_t)getpagesize();
    const ct_syscall protect = {SYS_mprotect, {(block - WORD) & -page, page, PROT_NONE}};
    if (ct_stop_check(stop, ct_call_kernel(stop, protect, &unused), "cannot protect a block"))
        ct_subject_send(stop, functions[MALLOC], BLOCK, 0, 0);
}

/* A thread that waits for the lock that it holds is deadlocked, whatever the others are doing. */
static int64_t look_for_deadlock(const ct_subscriber *self, ct_session *session, int64_t now) {
    enum { LOCK_TO_BINS = 128 };
    heap *state = self->state;
    const ct_thread *victim = ct_threads_find(&session->threads, state->victim);
    if (!victim || !session->seen->first_story)
        return CT_NEVER;
    if (now < state->next_look)
        return state->next_look;
    const ct_syscall call = ct_task_syscall(victim->id);
    if (ct_syscall_awaits_thread(&call) && state->arena - call.arguments[0] <= LOCK_TO_BINS) {
        session->seen->is_deadlocked = true;
        session->deadline = now;
    }
    return state->next_look = now + BETWEEN_LOOKS;
}

void ct_check_heap_locked(ct_trial trial, ct_outcome *outcome) {
    ct_crasher stimulus = {"call of malloc", .signo = SIGSEGV};
    trial.until = ct_has_stepped_over;
    trial.needs |= CT_NEEDS_LIBC_MALLOC;
    trial.subscribers[0] =
        (ct_subscriber){(void *)trial.type, sizeof(heap), .on_event = crash_inside_malloc,
                        .on_tick = look_for_deadlock};
    trial.claims.circumstance = CT_CAUSE_HEAP_LOCKED;
    ct_try(ct_trial_steered(trial, &stimulus), outcome);
}
