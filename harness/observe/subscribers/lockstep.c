#include "observe/subscribers/subscribers.h"

#include "base/memory.h"
#include "observe/tracer/control.h"

/* Shared state is touched early, if at all, and a long report should not take minutes. */
enum { STEP_LIMIT = 250, LEVEL_STEP_LIMIT = 4000, LONGEST_LEAD = 400 };

typedef struct {
    pid_t thread;
    int steps; /* the first begins below zero, by its head start */
    uintptr_t pc;
    uintptr_t depth; /* of its stack, since the handler was entered */
    bool is_done;
    bool is_in_syscall; /* it may be waiting for the other, who is then not kept waiting */
} runner;

typedef struct {
    runner runners[2]; /* `leader` is the first, whichever faults first */
    pid_t leader;      /* the thread that was ready */
    bool is_level;
    bool second_follows; /* the first has just left an instruction that both were on */
} lockstep;

static runner *runner_of(const ct_subscriber *self, const ct_thread *thread) {
    runner *runners = ((lockstep *)self->state)->runners;
    runner *candidate = &runners[runners[1].thread == thread->id];
    return candidate->thread == thread->id ? candidate : NULL;
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    lockstep *state = self->state;
    int head_start = *(const int *)self->context;
    (void)stop;
    state->leader = event->kind == CT_EVENT_READY ? event->thread : state->leader;
    bool leads = event->thread == state->leader;
    if (event->kind != CT_EVENT_FAULT || !event->fault->story->is_provoked ||
        state->runners[!leads].thread)
        return;
    state->is_level = head_start == 0;
    state->runners[!leads] = (runner){event->thread, .steps = leads ? -head_start : 0};
}

/* A handler that saves and restores its flags would keep stepping itself afterwards. */
static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    ct_registers registers = stop->registers;
    if (!runner_of(self, stop->thread))
        return;
    if (stop->signal.si_signo == SIGTRAP && stop->signal.si_code == TRAP_TRACE)
        stop->thread->signal_due = 0;
    if (ct_registers_clear_step_flag(&registers))
        ct_stop_set_registers(stop, &registers);
}

static bool is_at_syscall(pid_t thread) {
    ct_registers registers;
    uint8_t code[CT_INSTRUCTION_MAX];
    return ct_ptrace_get_registers(thread, &registers) &&
           ct_instruction_find_syscall(code, ct_memory_read(thread, ct_registers_pc(&registers),
                                                            code, sizeof code)) == code;
}

/* Where their paths part, the one that is deeper in calls, or earlier in a function, goes on alone
 * until they meet again. So both have stored to a shared variable before either loads it. */
static size_t whose_turn(lockstep *state) {
    const runner *first = &state->runners[0];
    const runner *second = &state->runners[1];
    bool follows = state->second_follows;
    state->second_follows = state->is_level && !follows && first->pc == second->pc;
    if (follows || state->second_follows)
        return follows;
    /* One that has a long lead may be spinning until the other is done. */
    if (!state->is_level || !first->pc || !second->pc ||
        abs(first->steps - second->steps) > LONGEST_LEAD)
        return second->steps < first->steps;
    return first->depth == second->depth ? second->pc < first->pc : second->depth > first->depth;
}

static ct_thread *held_thread(const ct_stop *stop, const runner *each) {
    ct_thread *thread = ct_threads_find(&stop->session->threads, each->thread);
    return thread && thread->is_held ? thread : NULL;
}

static void release(lockstep *state, const ct_stop *stop, size_t index) {
    runner *each = &state->runners[index];
    ct_thread *thread = held_thread(stop, each);
    if (!thread)
        return;
    each->is_done |= state->runners[!index].is_done;
    each->steps++;
    /* A system call is followed by its own two stops: a step would disturb one that sets the mask.
     */
    thread->wants_step |= !each->is_done && !each->is_in_syscall && !is_at_syscall(thread->id);
    /* Stepping is slow, and that time is not the subject's. */
    if (!each->is_done)
        ct_session_set_timeout(stop->session, stop->session->timeout_ms);
    ct_thread_release(stop, thread);
}

static void release_those_due(lockstep *state, const ct_stop *stop) {
    const runner *first = &state->runners[0];
    const runner *second = &state->runners[1];
    if (!first->thread || !second->thread)
        return;
    if (first->is_done || second->is_done || first->is_in_syscall || second->is_in_syscall) {
        release(state, stop, 0);
        release(state, stop, 1);
    } else if (held_thread(stop, first) && held_thread(stop, second)) {
        release(state, stop, whose_turn(state));
    }
}

static void before_resume(const ct_subscriber *self, ct_stop *stop) {
    lockstep *state = self->state;
    ct_thread *thread = stop->thread;
    runner *each = runner_of(self, thread);
    if (!each || stop->session->over || stop->kind == CT_STOP_GROUP)
        return;
    const ct_taken_fault *taken = ct_thread_handling(thread);
    thread->is_held = stop->kind != CT_STOP_EXITING;
    each->is_in_syscall = stop->kind == CT_STOP_SYSCALL_ENTRY || stop->kind == CT_STOP_CREATING;
    each->pc = taken ? ct_registers_pc(&stop->registers) : 0;
    each->depth = taken ? taken->frame.return_sp - ct_registers_sp(&stop->registers) : 0;
    each->is_done |= each->steps > (state->is_level ? LEVEL_STEP_LIMIT : STEP_LIMIT) ||
                     (thread->state != CT_THREAD_ENTERING && !taken) || !thread->is_held;
    release_those_due(state, stop);
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    (void)session;
    return runner_of(self, thread) && !runner_of(self, thread)->is_done;
}

ct_subscriber ct_lockstep(const int *head_start) {
    return (ct_subscriber){.context = (void *)head_start,
                           .state_size = sizeof(lockstep),
                           .on_stop = on_stop,
                           .on_event = on_event,
                           .before_resume = before_resume,
                           .wants_syscalls = wants_syscalls};
}
