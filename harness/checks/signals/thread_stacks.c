/* thread-stacks: --thread-init is called on two new threads, and one of them is followed through
 * its exit. While that is at its very end, a third is set up, which a pool might give its stack. */
#include "checks/signals/lifecycle.h"

#include "base/memory.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"
#include "run/steering.h"

enum { PTHREAD_CREATE, PAUSE, FREE, FUNCTION_COUNT };

typedef struct {
    const ct_trial *trial;
    ct_thread_stacks measure;
    uintptr_t init;
    pid_t threads[CT_THREAD_ROLES];
    bool has_exited;
} stacks_check;

static stack_t registered(stack_t stack) {
    return stack.ss_flags & SS_DISABLE ? (stack_t){0} : stack;
}

static bool note_stack(stacks_check *check, ct_stop *stop, size_t role) {
    stack_t stack = {0};
    bool is_read =
        (role == CT_FIRST_THREAD || ct_subject_init_thread(stop, check->init)) &&
        ct_subject_ask(stop, (ct_syscall){.number = SYS_sigaltstack}, 1, &stack, sizeof stack);
    check->measure.stacks[role] = registered(stack);
    return is_read;
}

/* With every signal blocked, the threads that are not to exit stay in pause. */
static void start_threads(const ct_subscriber *self, ct_stop *stop) {
    static const char *const names[] = {"pthread_create", "pause", "free", NULL};
    stacks_check *check = self->context;
    const ct_subject_type *type = check->trial->type;
    uintptr_t functions[FUNCTION_COUNT];
    if (!ct_subject_find(type, stop, names, functions) ||
        !ct_subject_find_hook(check->trial, stop, CT_HOOK_THREAD_INIT, &check->init) ||
        !note_stack(check, stop, CT_FIRST_THREAD))
        return;
    ct_ptrace_set_mask(stop->thread->id, ct_async_signal_mask());
    for (size_t role = CT_LATE_THREAD; role > CT_FIRST_THREAD; role--) {
        ct_stop started;
        if (!ct_subject_create_thread(stop, functions[PTHREAD_CREATE], 0, &(uintptr_t){0},
                                      &started) ||
            (role != CT_LATE_THREAD && !note_stack(check, &started, role)))
            return;
        bool exits = role == CT_EXITING_THREAD;
        check->threads[role] = started.thread->id;
        check->measure.at_exit = check->measure.stacks[role];
        if (exits)
            ct_stop_check(stop,
                          ct_breakpoint_set(self, stop->session, stop->thread, functions[FREE]),
                          "cannot set a breakpoint in the child");
        ct_stop_set_pc(&started, exits ? type->locate(stop, ct_stubs_end) : functions[PAUSE]);
        ct_thread_resume(stop->session, started.thread);
    }
    ct_subject_send(stop, functions[PAUSE], 0, 0, 0);
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    if (event->kind == CT_EVENT_READY)
        start_threads(self, stop);
}

static void note_release(stacks_check *check, const ct_stop *stop, const char *function,
                         uintptr_t start, size_t size) {
    const stack_t *stack = &check->measure.at_exit;
    uintptr_t apart = (uintptr_t)stack->ss_sp - start;
    if (stack->ss_size && (apart < size || -apart < stack->ss_size)) {
        check->measure.freed_by = function;
        ct_subject_dismiss(stop->session);
    }
}

/* A stack may begin some way into its block, whose size glibc keeps in the word before it. */
static void on_free(const ct_subscriber *self, ct_stop *stop) {
    enum { LONGEST_PREFIX = 64 * 1024, HEADER = 2 * sizeof(size_t) };
    stacks_check *check = self->context;
    uintptr_t block = ct_registers_argument(&stop->registers, 0);
    if (stop->thread->id != check->threads[CT_EXITING_THREAD])
        return;
    size_t size = ct_memory_word(stop->thread->id, block - sizeof size);
    size_t spare = size - check->measure.at_exit.ss_size;
    note_release(check, stop, "free", block, spare - HEADER < LONGEST_PREFIX ? spare : 1);
}

static void follow_exit(stacks_check *check, ct_stop *stop) {
    const uint64_t *arguments = stop->call.arguments;
    stack_t stack;
    if (stop->kind == CT_STOP_SYSCALL_EXIT && stop->call.number == SYS_sigaltstack &&
        ct_registers_result(&stop->registers) == 0 &&
        ct_memory_read(stop->thread->id, arguments[0], &stack, sizeof stack)) {
        check->measure.at_exit = registered(stack);
    } else if (stop->kind == CT_STOP_SYSCALL_ENTRY && stop->call.number == SYS_munmap) {
        note_release(check, stop, "munmap", arguments[0], arguments[1]);
    } else if (stop->kind == CT_STOP_SYSCALL_ENTRY && stop->call.number == SYS_exit) {
        stop->thread->is_held = check->has_exited = true;
        ct_ptrace_interrupt(check->threads[CT_LATE_THREAD]);
    }
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    stacks_check *check = self->context;
    if (stop->thread->id == check->threads[CT_EXITING_THREAD]) {
        follow_exit(check, stop);
    } else if (stop->thread->id == check->threads[CT_LATE_THREAD] && check->has_exited &&
               !stop->session->over && note_stack(check, stop, CT_LATE_THREAD)) {
        check->measure.is_taken = true;
        ct_subject_dismiss(stop->session);
    }
}

static bool is_exiting(const ct_subscriber *self, const ct_session *session,
                       const ct_thread *thread) {
    (void)session;
    return thread->id == ((const stacks_check *)self->context)->threads[CT_EXITING_THREAD];
}

void ct_check_thread_stacks(ct_trial trial, ct_outcome *outcome) {
    stacks_check check = {.trial = &trial};
    ct_crasher stimulus = {"call of pause", .signo = trial.signo};
    if (!ct_subject_has_hook(trial.subject, CT_HOOK_THREAD_INIT)) {
        ct_decide(&outcome->judgement, CT_SKIPPED, "this needs --thread-init");
        return;
    }
    trial.subscribers[0] = (ct_subscriber){&check, .on_stop = on_stop, .on_breakpoint = on_free,
                                           .on_event = on_event, .wants_syscalls = is_exiting};
    trial.claims.measured = &check.measure;
    ct_try(ct_trial_steered(trial, &stimulus), outcome);
}
