#include "observe/steering/steering.h"

#include "inspect/task.h"
#include "observe/faults/faults.h"
#include "observe/program/readiness.h"
#include "observe/steering/local_fault.h"
#include "observe/tracer/breakpoints.h"

#include <stdio.h>

typedef struct {
    ct_local_fault fault;
    pid_t searched_process;
    bool has_symbol;
    bool saw_handler;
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

/* A handler may hand its work to another thread, and wait for that. */
static bool works_for_the_handler(const ct_stop *stop) {
    CT_EACH_THREAD (thread, &stop->session->threads)
        if (thread->process == stop->thread->process &&
            handles_the_first(stop->session->seen, thread) &&
            (thread == stop->thread || ct_task_read(thread->id).state == 'S'))
            return true;
    return false;
}

static void on_breakpoint(const ct_subscriber *self, ct_stop *stop) {
    second_fault *state = self->state;
    ct_faults_notice_jumps(stop, true);
    if (!state->fault.stage && !works_for_the_handler(stop))
        return;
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
    return ct_shown_code_on_tick(&((second_fault *)self->state)->fault.code, session, now);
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
