/* second-thread: the thread that reports is held at a write while another faults. It goes on once
 * that one has settled down to wait, so whatever the other would do in the meantime, it has done.
 */
#include "checks/signals/hostile.h"

#include "arch/waiting_calls.h"
#include "inspect/task.h"
#include "inspect/waits.h"
#include "observe/tracer/control.h"
#include "run/steering.h"

#include <sys/param.h>

#define BETWEEN_LOOKS (2 * CT_MILLISECOND)
/* Of processor time, in a loop that cannot be shown to be one. */
#define LONGEST_SPIN (500 * CT_MILLISECOND)

enum { LONGEST_LOOP = 128, MOST_RETRIES = 3, SPARE_CALLS = 200 };

typedef struct {
    enum { BEFORE, FIRST_IS_HELD, SECOND_IS_HELD, BOTH_RUN } stage;
    pid_t second;
    unsigned calls, entries; /* of the second: system calls, and runs of the handler */
    unsigned steps_left;
    ct_registers loop_start;
    int64_t next_look;
    bool has_just_stopped;
} rivals;

static void start_second(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    static const char *const names[] = {"pthread_create", NULL};
    const ct_hostile *hostile = self->context;
    const ct_subject_type *type = hostile->trial.type;
    const ct_crasher *crasher = hostile->calm.crasher;
    uintptr_t create = 0;
    ct_thread *second = event->kind == CT_EVENT_READY && ct_subject_find(type, stop, names, &create)
                            ? ct_subject_make_thread(type, stop, create, crasher->stub,
                                                     crasher->signo, &(uintptr_t){0})
                            : NULL;
    if (!second)
        return;
    /* One step brings it to a stop that can be held. */
    ((rivals *)self->state)->second = second->id;
    second->wants_step = true;
    ct_thread_resume(stop->session, second);
}

static void release(ct_session *session, pid_t id) {
    ct_thread *thread = ct_threads_find(&session->threads, id);
    if (thread)
        ct_thread_release(&(ct_stop){.session = session}, thread);
}

/* A call on descriptors need not wait. One that does is found asleep. */
static bool is_wait(const ct_stop *stop) {
    const ct_syscall *call = &stop->call;
    const ct_waiting_call *form = ct_waiting_call_find(call->number);
    if (stop->kind != CT_STOP_SYSCALL_ENTRY || ct_call_may_wake(call))
        return false;
    return call->number == SYS_sched_yield || ct_syscall_awaits_signal(call) ||
           (form && (!form->descriptors || !call->arguments[0] || !call->arguments[1]));
}

static bool spins(rivals *state, ct_stop *stop) {
    if (stop->kind == CT_STOP_RESTING) {
        state->loop_start = stop->registers;
        state->steps_left = LONGEST_LOOP;
    } else if (stop->kind != CT_STOP_STEP || !state->steps_left--) {
        state->steps_left = 0;
    } else if (ct_registers_same(&state->loop_start, &stop->registers)) {
        return true;
    }
    stop->thread->wants_step |= state->steps_left > 0;
    return false;
}

static bool has_settled(const ct_hostile *hostile, rivals *state, ct_stop *stop) {
    state->calls += stop->kind == CT_STOP_SYSCALL_ENTRY;
    state->entries += stop->kind == CT_STOP_HANDLER;
    state->has_just_stopped = true;
    return is_wait(stop) || stop->kind == CT_STOP_EXITING || state->entries > MOST_RETRIES ||
           state->calls > 2 * hostile->runs.calm.calls + SPARE_CALLS || spins(state, stop);
}

static void let_first_go_on(const ct_subscriber *self, ct_session *session) {
    ((rivals *)self->state)->stage = SECOND_IS_HELD;
    ct_session_set_timeout(session, session->timeout_ms);
    release(session, ((const ct_hostile *)self->context)->scribe.thread);
}

/* A wait that is limited in time is taken to outlast the report, unless the first waits too. */
static void steer_second(const ct_subscriber *self, ct_stop *stop) {
    rivals *state = self->state;
    if (state->stage != FIRST_IS_HELD)
        stop->thread->is_held = state->stage != BOTH_RUN && stop->kind != CT_STOP_EXITING;
    else if (has_settled(self->context, state, stop))
        let_first_go_on(self, stop->session);
}

static void steer_first(const ct_subscriber *self, ct_stop *stop) {
    ct_hostile *hostile = self->context;
    rivals *state = self->state;
    if (state->stage == BEFORE && stop->kind == CT_STOP_SYSCALL_ENTRY &&
        ct_report_point(hostile, stop) == *(const unsigned *)hostile->variant) {
        state->stage = FIRST_IS_HELD;
        stop->thread->is_held = hostile->runs.took_place = true;
        /* Where nothing is out yet, either thread's report will do. */
        hostile->scribe.co_writer = hostile->runs.hostile.size ? 0 : state->second;
        release(stop->session, state->second);
    } else if (state->stage == SECOND_IS_HELD && (is_wait(stop) || hostile->scribe.is_ending)) {
        state->stage = BOTH_RUN;
        release(stop->session, state->second);
    }
}

static void before_resume(const ct_subscriber *self, ct_stop *stop) {
    if (stop->thread->id == ((rivals *)self->state)->second)
        steer_second(self, stop);
    else if (stop->thread->id == ((const ct_hostile *)self->context)->scribe.thread)
        steer_first(self, stop);
}

static int64_t look_at_second(const ct_subscriber *self, ct_session *session, int64_t now) {
    rivals *state = self->state;
    if (state->stage != FIRST_IS_HELD)
        return CT_NEVER;
    if (now < state->next_look)
        return state->next_look;
    const ct_task task = ct_task_read(state->second);
    if (task.state == 'S' || task.cpu_time > LONGEST_SPIN)
        let_first_go_on(self, session);
    else if (task.state == 'R' && state->entries && !state->has_just_stopped && !state->steps_left)
        ct_ptrace_interrupt(state->second);
    state->has_just_stopped = false;
    return state->next_look = now + BETWEEN_LOOKS;
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    (void)session;
    return thread->id == ((const rivals *)self->state)->second;
}

void ct_check_second_thread(ct_trial trial, ct_outcome *outcome) {
    const ct_subscriber steering = {.state_size = sizeof(rivals),
                                    .on_event = start_second,
                                    .before_resume = before_resume,
                                    .wants_syscalls = wants_syscalls,
                                    .on_tick = look_at_second};
    ct_hostile hostile;
    if (!ct_hostile_begin(&hostile, trial, CT_CAUSE_SECOND_THREAD, outcome))
        return;
    const ct_transcript *calm = &hostile.runs.calm;
    if (!calm->size) {
        ct_decide(&outcome->judgement, CT_PASSED, "the handler writes no report to cut short");
        return;
    }
    hostile.trial.plan.stop_at_ready = true;
    const unsigned points[] = {MIN(2, calm->writes) ?: MAX(1, calm->first_wait), calm->writes};
    for (size_t i = 0; i < CT_COUNT(points) && (!i || points[i] > points[0]); i++) {
        hostile.variant = &points[i];
        if (!ct_hostile_try(&hostile, steering, "with a second thread's fault in its midst",
                            outcome))
            return;
    }
}
