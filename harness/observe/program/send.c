/* Sends a signal to a ready program: to its process as kill does, or to the thread that is named.
 */
#include "observe/program/survivor.h"

#include "inspect/signals.h"
#include "inspect/task.h"
#include "observe/program/stubs.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"

#include <unistd.h>

typedef struct {
    ct_ready_watch readiness;
    ct_survivor survivor;
} sender;

static const ct_program_plan *program_of(const ct_subscriber *self) {
    return self->context;
}

static void send_if_ready(const ct_subscriber *self, ct_session *session) {
    const ct_program_plan *program = program_of(self);
    sender *state = self->state;
    ct_stop stop = {.session = session,
                    .thread = ct_threads_find(&session->threads, state->readiness.victim)};
    int signo = program->crasher->signo;
    if (!stop.thread)
        return;
    pid_t target = program->ready.thread ? stop.thread->id : stop.thread->process;
    ct_disclose(&stop, "sent %s to %s %d (%s)", ct_signal_name(signo).text,
                program->ready.thread ? "thread" : "process", target, ct_task_read(target).name);
    int failed =
        program->ready.thread ? tgkill(stop.thread->process, target, signo) : kill(target, signo);
    if (!ct_stop_check(&stop, !failed, "cannot send the signal"))
        return;
    session->seen->ignores_faults = true;
    ct_survivor_begin(&state->survivor, session, stop.thread->process);
}

/* A harmless fault may overtake the signal. One that the program takes with sigwait never comes. */
static bool begins_the_count(const ct_subscriber *self, const ct_stop *stop) {
    const sender *state = self->state;
    int signo = program_of(self)->crasher->signo;
    if (stop->kind != CT_STOP_SIGNAL || stop->thread->process != state->survivor.process)
        return false;
    if (stop->signal.si_signo == signo)
        return ct_is_sent(stop->signal.si_code) || !ct_is_fault_signal(signo);
    return !ct_task_has_signal(stop->thread->id, "SigCgt", signo) &&
           !ct_task_has_signal(stop->thread->id, "ShdPnd", signo) &&
           ct_task_has_signal(stop->thread->id, "SigBlk", signo);
}

static void on_start(const ct_subscriber *self, ct_session *session) {
    const ct_program_plan *program = program_of(self);
    ((sender *)self->state)->readiness =
        (ct_ready_watch){.wanted = &program->ready, .signo = program->crasher->signo};
    session->seen->sent_signal = program->crasher->signo;
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    sender *state = self->state;
    ct_observation *seen = stop->session->seen;
    if (!state->survivor.process)
        ct_readiness_on_stop(&state->readiness, self, stop, stop->kind == CT_STOP_EXEC);
    else if (seen->ignores_faults && begins_the_count(self, stop))
        seen->ignores_faults = false;
}

static void on_breakpoint(const ct_subscriber *self, ct_stop *stop) {
    sender *state = self->state;
    ct_breakpoints_clear_all(self, stop);
    if (state->readiness.ready_process)
        return;
    ct_readiness_on_breakpoint(&state->readiness, stop);
    send_if_ready(self, stop->session);
}

static int64_t on_tick(const ct_subscriber *self, ct_session *session, int64_t now) {
    sender *state = self->state;
    if (state->survivor.process)
        return ct_survivor_on_tick(&state->survivor, program_of(self), session, now);
    ct_readiness_on_tick(&state->readiness, session);
    send_if_ready(self, session);
    return now + CT_PROGRAM_TICK;
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    (void)session, (void)thread;
    return ct_readiness_wants_syscalls(&((const sender *)self->state)->readiness);
}

/* SIGKILL begins no story, and nor does a signal that the program waits for. */
static void on_process_end(const ct_subscriber *self, ct_session *session, pid_t process,
                           ct_end end) {
    if (process == ((const sender *)self->state)->survivor.process)
        session->seen->sent_to_end = end;
}

static void on_close(const ct_subscriber *self, ct_session *session) {
    sender *state = self->state;
    ct_readiness_close(&state->readiness);
    if (!state->survivor.process)
        ct_readiness_fail(&state->readiness, session, "the signal was never sent");
}

ct_subscriber ct_signal_sender(const ct_program_plan *program) {
    return (ct_subscriber){.context = (void *)program,
                           .state_size = sizeof(sender),
                           .on_start = on_start,
                           .on_stop = on_stop,
                           .on_breakpoint = on_breakpoint,
                           .wants_syscalls = wants_syscalls,
                           .on_process_end = on_process_end,
                           .on_tick = on_tick,
                           .on_close = on_close};
}
