/* Checks of the stack that a handler runs on: overflow-handled, and altstack-size. */
#include "checks/signals/checks.h"

#include "base/memory.h"
#include "observe/tracer/control.h"
#include "observe/tracer/detour.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>

enum { PAINT = 0xa5, PAINTED_ROOM = 4 * 1024 * 1024, GUARD_SIZE = 64 * 1024, CHUNK = 64 * 1024 };

void ct_check_overflow_handled(ct_trial trial, ct_outcome *outcome) {
    ct_try(ct_trial_of(trial, ct_crasher_find("stack-overflow")), outcome);
}

static bool call(ct_stop *stop, ct_syscall request, uintptr_t *result) {
    return ct_stop_check(stop, ct_call_kernel(stop, request, result),
                         "cannot swap the alternate stack");
}

stack_t ct_enlarge_altstack(ct_stop *stop, size_t extra) {
    stack_t stack = {0};
    uintptr_t scratch = ct_registers_free_stack(&stop->registers) - sizeof stack;
    uintptr_t start = 0;
    uintptr_t unused = 0;
    if (!call(stop, (ct_syscall){SYS_sigaltstack, {0, scratch}}, &unused) ||
        !ct_memory_read(stop->thread->id, scratch, &stack, sizeof stack) ||
        (stack.ss_flags & SS_DISABLE))
        return (stack_t){0};
    stack.ss_size += extra;
    const ct_syscall map = {SYS_mmap,
                            {0, GUARD_SIZE + stack.ss_size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, (uint64_t)-1}};
    if (!call(stop, map, &start) ||
        !call(stop, (ct_syscall){SYS_mprotect, {start, GUARD_SIZE, PROT_NONE}}, &unused))
        return (stack_t){0};
    stack.ss_sp = (void *)(start + GUARD_SIZE);
    ct_stop_write(stop, scratch, &stack, sizeof stack);
    return call(stop, (ct_syscall){SYS_sigaltstack, {scratch}}, &unused) ? stack : (stack_t){0};
}

/* The handler's use is measured on a large painted stack, in place of its own: one that is too
 * small would be overrun, and take the evidence with it. */
typedef struct {
    uintptr_t bottom;
    uintptr_t entry_sp; /* of the first handler, if that ran on it */
    unsigned char chunk[CHUNK];
} painted_stack;

static void paint(painted_stack *painted, ct_stack_measure *measure, ct_stop *stop) {
    stack_t stack = ct_enlarge_altstack(stop, PAINTED_ROOM);
    painted->bottom = (uintptr_t)stack.ss_sp;
    measure->size = stack.ss_size ? stack.ss_size - PAINTED_ROOM : 0;
    measure->was_entered = false;
    memset(painted->chunk, PAINT, CHUNK);
    for (size_t at = 0; at < stack.ss_size; at += CHUNK)
        ct_stop_check(stop,
                      ct_memory_patch(stop->thread->id, painted->bottom + at, painted->chunk,
                                      MIN(CHUNK, stack.ss_size - at)),
                      "cannot paint the alternate stack");
}

/* It is private, so that a child that the handler forks has its own, and it goes with the process.
 * So it is read at each point that may be the last. */
static void read_paint(const ct_subscriber *self, const ct_stop *stop) {
    painted_stack *painted = self->state;
    ct_stack_measure *measure = self->context;
    if (!painted->entry_sp || stop->thread->process != stop->session->seen->first_story->process)
        return;
    uintptr_t lowest = painted->bottom;
    for (size_t clean = CHUNK; clean == CHUNK && lowest < painted->entry_sp; lowest += clean) {
        size_t size = ct_memory_read(stop->thread->id, lowest, painted->chunk, CHUNK);
        if (size == 0)
            return;
        bool is_all_paint = size == CHUNK && painted->chunk[0] == PAINT &&
                            memcmp(painted->chunk, painted->chunk + 1, CHUNK - 1) == 0;
        for (clean = is_all_paint ? CHUNK : 0; clean < size && painted->chunk[clean] == PAINT;)
            clean++;
    }
    measure->used = MAX(measure->used, painted->entry_sp - MIN(lowest, painted->entry_sp));
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    painted_stack *painted = self->state;
    ct_stack_measure *measure = self->context;
    if (event->kind == CT_EVENT_READY) {
        paint(painted, measure, stop);
    } else if (ct_is_first_faults(stop, event, CT_EVENT_HANDLER)) {
        uintptr_t sp = event->fault->handler.sp;
        measure->was_entered = measure->size && sp - painted->bottom < PAINTED_ROOM + measure->size;
        painted->entry_sp = measure->was_entered ? sp : 0;
    } else if (event->kind != CT_EVENT_HANDLER &&
               (!event->fault || event->fault->story->is_provoked)) {
        read_paint(self, stop);
    }
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    if (stop->kind == CT_STOP_EXITING)
        read_paint(self, stop);
}

/* The last run judges the deepest use of them all. */
void ct_check_altstack_size(ct_trial trial, ct_outcome *outcome) {
    static const char *const crashers[] = {"null-write", "stack-overflow", "null-write"};
    ct_stack_measure measure = {.kernel_frame = getauxval(AT_MINSIGSTKSZ)};
    measure.kernel_frame = measure.kernel_frame ?: (size_t)sysconf(_SC_MINSIGSTKSZ);
    trial.plan.stop_at_ready = true;
    trial.subscribers[0] =
        (ct_subscriber){&measure, sizeof(painted_stack), .on_stop = on_stop, .on_event = on_event};
    trial.claims.measured = &measure;
    for (size_t i = 0; i < CT_COUNT(crashers) && (!i || outcome->judgement.verdict == CT_PASSED);
         i++) {
        trial.previous = i + 1 < CT_COUNT(crashers) ? &ct_default_action : &ct_planted_action;
        /* A subject may install no handler over another, and is then judged on the first two. */
        ct_try_and_keep(ct_try, ct_trial_of(trial, ct_crasher_find(crashers[i])), outcome);
    }
}
