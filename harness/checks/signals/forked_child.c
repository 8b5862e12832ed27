/* forked-child: the subject calls fork. The child faults, and the parent pauses until it is gone.
 */
#include "checks/signals/hostile.h"

#include "inspect/signals.h"
#include "observe/tracer/control.h"
#include "run/steering.h"

typedef struct {
    pid_t parent; /* the process */
    pid_t waiter; /* its thread that forked */
    pid_t child;
    uintptr_t entry_sp;
    bool is_child_gone;
} family;

/* The child's copy of the call returns to address 0, and stops there. */
static bool catch_child(const ct_stop *stop, pid_t id, ct_stop *caught) {
    ct_session *session = stop->session;
    ct_thread *child = id > 0 ? ct_threads_find(&session->threads, id) : NULL;
    ct_stop_kind kind;
    while (child && ct_thread_await(session, child, session->deadline, &kind)) {
        if (kind == CT_STOP_SIGNAL)
            return ct_stop_open(caught, session, child, kind) &&
                   !ct_registers_pc(&caught->registers);
        ct_ptrace_resume(id, CT_RUN_FREELY, 0);
    }
    return false;
}

static void fork_at_ready(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    static const char *const names[] = {"fork", "pause", NULL};
    ct_hostile *hostile = self->context;
    family *state = self->state;
    uintptr_t functions[2];
    uintptr_t id = 0;
    ct_stop child;
    hostile->runs.took_place |= event->kind == CT_EVENT_FAULT && event->process == state->child;
    if (event->kind != CT_EVENT_READY ||
        !ct_subject_find(hostile->trial.type, stop, names, functions) ||
        !ct_subject_call(stop, functions[0], 0, &id))
        return;
    if (!catch_child(stop, (pid_t)id, &child)) {
        ct_session_give_up(stop->session, "the subject cannot fork from where it is");
        return;
    }
    *state = (family){event->process, event->thread, (pid_t)id,
                      .entry_sp = ct_enter_crasher(hostile, &child, &stop->registers)};
    ct_ptrace_set_mask(state->child, ct_ptrace_mask(state->waiter));
    ct_thread_resume(stop->session, child.thread);
    ct_subject_send(stop, functions[1], 0, 0, 0);
}

/* Whatever the child has sent is delivered before the parent gets back from its pause. */
static void steer_waiter(const family *state, ct_stop *stop) {
    ct_registers registers = stop->registers;
    bool is_entry = stop->kind == CT_STOP_SYSCALL_ENTRY;
    if ((!is_entry && stop->kind != CT_STOP_SYSCALL_EXIT) || !ct_syscall_awaits_signal(&stop->call))
        return;
    if (state->is_child_gone) {
        ct_registers_skip_syscall(&registers);
        ct_registers_set_result(&registers, 0);
    } else if (!is_entry) {
        ct_registers_repeat_syscall(&registers);
    }
    ct_stop_set_registers(stop, &registers);
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    ct_hostile *hostile = self->context;
    const family *state = self->state;
    ct_thread *thread = stop->thread;
    if (thread->id == state->child && ct_is_back_from_crasher(stop, state->entry_sp)) {
        ct_session_end(stop->session, (ct_end){CT_END_FINISHED, 0});
    } else if (thread->process == state->parent && stop->kind == CT_STOP_SIGNAL &&
               ct_is_fault_signal(thread->signal_due) && ct_is_sent(stop->signal.si_code)) {
        hostile->runs.parent_signal = thread->signal_due;
        ct_session_end(stop->session, (ct_end){CT_END_FINISHED, 0});
    } else if (thread->process == state->parent && stop->kind == CT_STOP_SIGNAL &&
               thread->signal_due == SIGCHLD && stop->signal.si_pid == state->child) {
        thread->signal_due = 0; /* it knows of no such child */
    } else if (thread->id == state->waiter) {
        steer_waiter(state, stop);
    }
}

static void on_process_end(const ct_subscriber *self, ct_session *session, pid_t process,
                           ct_end end) {
    ct_hostile *hostile = self->context;
    family *state = self->state;
    ct_thread *waiter = ct_threads_find(&session->threads, state->waiter);
    if (process == state->parent && end.how != CT_END_RETURNED)
        hostile->runs.parent_end = end;
    if (process != state->child)
        return;
    state->is_child_gone = true;
    hostile->runs.hostile.end = end;
    for (ct_story *story = session->seen->first_story; story; story = story->next)
        story->end = story->process == process ? end : story->end;
    if (waiter)
        ct_ptrace_interrupt(waiter->id);
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    (void)session;
    return thread->id == ((const family *)self->state)->waiter;
}

void ct_check_forked_child(ct_trial trial, ct_outcome *outcome) {
    const ct_subscriber steering = {.state_size = sizeof(family),
                                    .on_stop = on_stop,
                                    .on_event = fork_at_ready,
                                    .wants_syscalls = wants_syscalls,
                                    .on_process_end = on_process_end};
    ct_hostile hostile;
    if (!ct_hostile_begin(&hostile, trial, CT_CAUSE_FORKED_CHILD, outcome))
        return;
    ct_ending calm_end = hostile.runs.calm.end.how;
    if (calm_end != CT_END_KILLED && calm_end != CT_END_EXITED) {
        ct_decide(&outcome->judgement, CT_SKIPPED, "the subject goes on after this fault anyway");
        return;
    }
    ct_crasher stimulus = *hostile.calm.crasher;
    hostile.trial = ct_trial_steered(ct_trial_of(hostile.trial, NULL), &stimulus);
    hostile.calm.is_confirmed = true; /* no text is compared */
    ct_hostile_try(&hostile, steering, NULL, outcome);
}
