#include "observe/steering/steering.h"

#include "observe/program/readiness.h"
#include "observe/program/stubs.h"
#include "observe/tracer/breakpoints.h"

typedef struct {
    ct_readiness wanted;
    ct_ready_watch watch;
    bool has_searched;
} counting_point;

static void look(const ct_subscriber *self, ct_session *session) {
    const counting_point *state = self->state;
    ct_thread *leader = ct_threads_find(&session->threads, state->watch.ready_process);
    if (!session->seen->ignores_faults || !leader)
        return;
    session->seen->ignores_faults = false;
    ct_disclose(&(ct_stop){.session = session, .thread = leader},
                "began to count faults, after %.80s", (const char *)self->context);
}

static void on_start(const ct_subscriber *self, ct_session *session) {
    counting_point *state = self->state;
    ct_milestone_parse(self->context, &state->wanted.kind, &state->wanted.text);
    state->watch = (ct_ready_watch){&state->wanted, .is_exact = true};
    /* A program's modules are searched as it loads them. A death test has its own already. */
    state->has_searched = session->plan->whole_tree || state->wanted.kind != CT_READY_SYMBOL;
    session->seen->ignores_faults = true;
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    counting_point *state = self->state;
    ct_readiness_on_stop(&state->watch, self, stop,
                         !state->has_searched || stop->kind == CT_STOP_EXEC);
    state->has_searched = true;
    look(self, stop->session);
}

static void on_breakpoint(const ct_subscriber *self, ct_stop *stop) {
    counting_point *state = self->state;
    if (stop->session->mailbox->ready != CT_MARK_SET)
        return;
    ct_breakpoint_clear(self, stop, ct_registers_pc(&stop->registers));
    state->watch.ready_process = stop->thread->process;
    look(self, stop->session);
}

static int64_t on_tick(const ct_subscriber *self, ct_session *session, int64_t now) {
    counting_point *state = self->state;
    if (session->seen->ignores_faults)
        ct_readiness_on_tick(&state->watch, session);
    look(self, session);
    ct_readiness_release(&state->watch, session);
    return session->seen->ignores_faults ? now + CT_PROGRAM_TICK : CT_NEVER;
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    (void)self, (void)thread;
    return session->seen->ignores_faults;
}

static void on_close(const ct_subscriber *self, ct_session *session) {
    counting_point *state = self->state;
    ct_readiness_close(&state->watch);
    if (session->seen->ignores_faults)
        ct_readiness_fail(&state->watch, session, "no fault was counted");
}

ct_subscriber ct_counting_point(const char *milestone) {
    return (ct_subscriber){.context = (void *)milestone,
                           .state_size = sizeof(counting_point),
                           .on_start = on_start,
                           .on_stop = on_stop,
                           .on_breakpoint = on_breakpoint,
                           .wants_syscalls = wants_syscalls,
                           .on_tick = on_tick,
                           .on_close = on_close};
}
