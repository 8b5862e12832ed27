/* Makes the fault happen in a function, on the first thread to reach it once the program is ready.
 */
#include "observe/program/survivor.h"

#include "observe/steering/local_fault.h"
#include "observe/tracer/breakpoints.h"

typedef struct {
    ct_ready_watch readiness;
    ct_readiness function;
    ct_ready_watch arrival; /* at that; it is wanted from when the program is ready */
    ct_local_fault fault;
    ct_survivor survivor;
} injector;

static const ct_program_plan *program_of(const ct_subscriber *self) {
    return self->context;
}

/* The ready process comes first, since a wrapper or a pipeline may have such a function too. */
static void arm_if_ready(const ct_subscriber *self, ct_session *session) {
    injector *state = self->state;
    ct_thread *ready = ct_threads_find(&session->threads, state->readiness.ready_process);
    if (state->arrival.wanted || !ready)
        return;
    state->arrival.wanted = &state->function;
    ct_readiness_on_stop(&state->arrival, self, &(ct_stop){.session = session, .thread = ready},
                         true);
    if (state->arrival.has_symbol)
        return;
    CT_EACH_THREAD (thread, &session->threads)
        if (thread->id == thread->process && thread != ready)
            ct_readiness_on_stop(&state->arrival, self,
                                 &(ct_stop){.session = session, .thread = thread}, true);
}

static void on_start(const ct_subscriber *self, ct_session *session) {
    const ct_program_plan *program = program_of(self);
    injector *state = self->state;
    state->readiness = (ct_ready_watch){&program->ready, program->crasher->signo, .is_exact = true};
    state->function = (ct_readiness){.kind = CT_READY_SYMBOL, .text = program->function};
    (void)session;
    state->arrival.wanted = program->ready.kind == CT_READY_AT_ONCE ? &state->function : NULL;
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    injector *state = self->state;
    if (!state->fault.stage) {
        ct_readiness_on_stop(state->arrival.wanted ? &state->arrival : &state->readiness, self,
                             stop, stop->kind == CT_STOP_EXEC);
        arm_if_ready(self, stop->session);
    }
    ct_local_fault_on_stop(&state->fault, stop);
    if (state->fault.went_in && !state->survivor.process) {
        stop->session->seen->stubs = state->fault.stubs;
        ct_survivor_begin(&state->survivor, stop->session, stop->thread->process);
    }
}

static void on_breakpoint(const ct_subscriber *self, ct_stop *stop) {
    const ct_program_plan *program = program_of(self);
    injector *state = self->state;
    if (!state->arrival.wanted) {
        ct_breakpoints_clear_all(self, stop);
        state->readiness.ready_process = stop->thread->process;
        arm_if_ready(self, stop->session);
    }
    /* It may be the one for readiness, which another thread or process had reached too. */
    if (!ct_breakpoint_is_owned(self, stop))
        return;
    ct_breakpoints_clear_all(self, stop);
    if (state->fault.stage)
        return;
    ct_readiness_on_breakpoint(&state->arrival, stop);
    ct_local_fault_begin(&state->fault, stop, program->crasher, program->function);
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    ct_local_fault_on_event(&((injector *)self->state)->fault, stop, event);
}

static void before_resume(const ct_subscriber *self, ct_stop *stop) {
    ct_shown_code_before_resume(&((injector *)self->state)->fault.code, stop);
}

static int64_t on_tick(const ct_subscriber *self, ct_session *session, int64_t now) {
    injector *state = self->state;
    if (state->survivor.process) {
        ct_shown_code_on_tick(&state->fault.code, session, now);
        state->survivor.is_in_doubt = state->fault.stage != CT_GONE_ON;
        return ct_survivor_on_tick(&state->survivor, program_of(self), session, now);
    }
    if (!state->arrival.wanted)
        ct_readiness_on_tick(&state->readiness, session);
    arm_if_ready(self, session);
    ct_readiness_release(&state->readiness, session);
    return state->arrival.wanted ? CT_NEVER : now + CT_PROGRAM_TICK;
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    const injector *state = self->state;
    (void)session;
    return !state->fault.stage || ct_local_fault_wants_syscalls(&state->fault, thread);
}

static void on_close(const ct_subscriber *self, ct_session *session) {
    injector *state = self->state;
    ct_readiness_close(&state->readiness);
    if (!state->fault.went_in)
        ct_readiness_fail(state->arrival.wanted ? &state->arrival : &state->readiness, session,
                          "the fault never went in");
}

ct_subscriber ct_function_injector(const ct_program_plan *program) {
    return (ct_subscriber){.context = (void *)program,
                           .state_size = sizeof(injector),
                           .on_start = on_start,
                           .on_stop = on_stop,
                           .on_breakpoint = on_breakpoint,
                           .on_event = on_event,
                           .before_resume = before_resume,
                           .wants_syscalls = wants_syscalls,
                           .on_tick = on_tick,
                           .on_close = on_close};
}
