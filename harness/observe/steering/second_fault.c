#include "observe/steering/steering.h"

#include "inspect/task.h"
#include "observe/faults/faults.h"
#include "observe/program/readiness.h"
#include "observe/steering/local_fault.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"

#include <stdio.h>

#define LONGEST_HOLD CT_SECOND

typedef struct {
    ct_local_fault fault;
    pid_t searched_process;
    bool has_symbol;
    bool saw_handler;
    pid_t held_worker; /* at the function, until the handler sleeps */
    int64_t held_until;
} second_fault;

static const ct_second_fault_plan *plan_of(const ct_subscriber *self) {
    return self->context;
}

/* After a fault that crashtest put in, any other is a harmless one of the program's own. */
static bool handles_the_first(const ct_observation *seen, const ct_thread *thread) {
    const ct_story *first = seen->first_story;
    CT_EACH (taken, &thread->handlers)
        if (first && (first->is_provoked || ct_story_root(first)->is_injected
                          ? taken->story == first
                          : taken->story->number >= first->number))
            return true;
    return false;
}

static void search(const ct_subscriber *self, ct_stop *stop, uintptr_t module) {
    second_fault *state = self->state;
    state->searched_process = stop->thread->process;
    state->has_symbol |= ct_break_at_function(self, stop, plan_of(self)->function, module);
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    second_fault *state = self->state;
    ct_local_fault_on_event(&state->fault, stop, event);
    if (event->kind != CT_EVENT_HANDLER || state->fault.stage ||
        !handles_the_first(stop->session->seen, stop->thread))
        return;
    state->saw_handler = true;
    if (plan_of(self)->function && state->searched_process != event->process)
        search(self, stop, 0);
}

typedef enum { NO_HANDLER, HANDLER_RUNS, HANDLER_WAITS } handler_state;

/* A handler may hand its work to another thread, and wait for that. */
static handler_state handler_for(const ct_session *session, const ct_thread *worker) {
    handler_state found = NO_HANDLER;
    CT_EACH_THREAD (thread, &session->threads) {
        if (thread->process != worker->process || !handles_the_first(session->seen, thread))
            continue;
        if (thread == worker || ct_task_read(thread->id).state == 'S')
            return HANDLER_WAITS;
        found = HANDLER_RUNS;
    }
    return found;
}

/* A worker can get here before the handler that woke it has gone to sleep. */
static void hold_worker(second_fault *state, ct_thread *worker) {
    if (!state->held_until)
        state->held_until = ct_now() + LONGEST_HOLD;
    if (state->held_worker || ct_now() >= state->held_until)
        return;
    worker->is_held = true;
    state->held_worker = worker->id;
}

static void release_worker(second_fault *state, ct_session *session, int64_t now) {
    ct_thread *worker = ct_threads_find(&session->threads, state->held_worker);
    if (worker && !state->fault.stage && now < state->held_until &&
        handler_for(session, worker) == HANDLER_RUNS)
        return;
    state->held_worker = 0;
    if (worker)
        ct_thread_release(&(ct_stop){.session = session}, worker);
}

static void on_breakpoint(const ct_subscriber *self, ct_stop *stop) {
    second_fault *state = self->state;
    ct_faults_notice_jumps(stop, true);
    handler_state handler = handler_for(stop->session, stop->thread);
    if (!state->fault.stage && handler != HANDLER_WAITS) {
        if (handler == HANDLER_RUNS)
            hold_worker(state, stop->thread);
        return;
    }
    ct_breakpoint_clear(self, stop, ct_registers_pc(&stop->registers));
    if (!state->fault.stage)
        ct_local_fault_begin(&state->fault, stop, plan_of(self)->crasher, plan_of(self)->function);
}

/* The handler may load the function's library itself. */
static bool awaits_library(const second_fault *state, const ct_thread *thread) {
    return !state->has_symbol && thread->process == state->searched_process &&
           thread->handlers.count;
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    second_fault *state = self->state;
    if (stop->kind == CT_STOP_HANDLER && !state->fault.stage && state->saw_handler &&
        !plan_of(self)->function)
        ct_local_fault_begin(&state->fault, stop, plan_of(self)->crasher, "its handler");
    else if (awaits_library(state, stop->thread) && ct_stop_mapped_code(stop))
        search(self, stop, ct_stop_mapped_code(stop));
    ct_local_fault_on_stop(&state->fault, stop);
}

static void before_resume(const ct_subscriber *self, ct_stop *stop) {
    ct_shown_code_before_resume(&((second_fault *)self->state)->fault.code, stop);
}

static int64_t on_tick(const ct_subscriber *self, ct_session *session, int64_t now) {
    second_fault *state = self->state;
    if (state->held_worker)
        release_worker(state, session, now);
    int64_t next = ct_shown_code_on_tick(&state->fault.code, session, now);
    return state->held_worker ? now + CT_MILLISECOND : next;
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    const second_fault *state = self->state;
    (void)session;
    return ct_local_fault_wants_syscalls(&state->fault, thread) || awaits_library(state, thread);
}

static void on_close(const ct_subscriber *self, ct_session *session) {
    const second_fault *state = self->state;
    const char *function = plan_of(self)->function;
    char why[sizeof session->seen->error];
    if (state->fault.went_in || !session->seen->ready)
        return;
    (void)snprintf(why, sizeof why, "the second fault never went in: %s%.100s",
                   !session->seen->first_story ? "there was no first one"
                   : !state->saw_handler       ? "no handler ran for the first"
                   : state->fault.stage        ? "the run ended first"
                   : state->has_symbol         ? "the handler never reached "
                                               : "no loaded module has a symbol for ",
                   state->saw_handler && !state->fault.stage && function ? function : "");
    ct_observation_fail(session->seen, why, 0);
}

ct_subscriber ct_second_fault(const ct_second_fault_plan *plan) {
    return (ct_subscriber){.context = (void *)plan,
                           .state_size = sizeof(second_fault),
                           .on_stop = on_stop,
                           .on_breakpoint = on_breakpoint,
                           .on_event = on_event,
                           .before_resume = before_resume,
                           .wants_syscalls = wants_syscalls,
                           .on_tick = on_tick,
                           .on_close = on_close};
}
