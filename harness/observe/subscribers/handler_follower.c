/* A handler's return is noticed by a bell: a signal that is queued while it runs, and that is kept
 * blocked until sigreturn restores the mask. The thread then stops before its first instruction.
 * That takes one stop, where following the handler's system calls takes two for each. Those are
 * followed only where the bell cannot work, or where another subscriber wants them anyway. */
#include "observe/subscribers/subscribers.h"

#include "inspect/signals.h"
#include "inspect/task.h"
#include "observe/faults/faults.h"
#include "observe/tracer/control.h"

#include <sys/syscall.h>

/* In system-call stops: after a change of mask that may be the start of siglongjmp, and after a
 * seeming jump that may only be a visit to another stack. */
enum { AFTER_NEW_MASK = 16, AFTER_A_JUMP = 2000 };

typedef struct {
    bool is_queued;
    bool is_armed;
    bool is_blocked_by_us;
    unsigned stops_to_follow;
    uintptr_t return_sp; /* while it is in sigreturn */
} follower;

static bool queue_bell(const ct_thread *thread) {
    siginfo_t bell = {.si_signo = CT_SIGNAL_RETURN, .si_code = SI_QUEUE};
    bell.si_value.sival_int = CT_BELL_RETURN;
    return syscall(SYS_rt_tgsigqueueinfo, thread->process, thread->id, bell.si_signo, &bell) == 0;
}

static void arm(follower *state, const ct_thread *thread) {
    const uint64_t bell = ct_signal_bit(CT_SIGNAL_RETURN);
    state->is_queued = state->is_queued || queue_bell(thread);
    uint64_t mask = state->is_queued ? ct_ptrace_mask(thread->id) : bell;
    state->is_blocked_by_us |= !(mask & bell) && ct_ptrace_set_mask(thread->id, mask | bell);
    state->is_armed = state->is_queued;
}

static void disarm(follower *state, const ct_thread *thread) {
    if (state->is_blocked_by_us)
        ct_ptrace_set_mask(thread->id,
                           ct_ptrace_mask(thread->id) & ~ct_signal_bit(CT_SIGNAL_RETURN));
    state->is_armed = state->is_blocked_by_us = false;
}

/* The frame that would bring the thread to just where it is, or 0. */
static uintptr_t frame_just_restored(const ct_stop *stop) {
    for (size_t i = stop->thread->handlers.count; i-- > 0;) {
        const ct_signal_frame *frame = &stop->thread->handlers.items[i].frame;
        ct_registers saved;
        if (ct_registers_read_context(&saved, stop->thread->id, frame->context) &&
            ct_registers_pc(&saved) == ct_registers_pc(&stop->registers) &&
            ct_registers_sp(&saved) == ct_registers_sp(&stop->registers))
            return frame->return_sp;
    }
    return 0;
}

static void note_new_mask(const ct_thread *thread, uint64_t mask) {
    CT_EACH (taken, &thread->handlers)
        taken->blocks_signal &= (mask & ct_signal_bit(taken->signo)) != 0;
}

/* A signal that the handler left pending comes before the bell, so the mask is what tells. */
static void look_for_return(follower *state, ct_stop *stop) {
    ct_thread *thread = stop->thread;
    uint64_t mask = ct_ptrace_mask(thread->id);
    bool is_unblocked = !(mask & ct_signal_bit(CT_SIGNAL_RETURN));
    if (!is_unblocked && state->is_queued)
        return;
    state->is_armed = false;
    state->is_blocked_by_us &= !is_unblocked;
    uintptr_t return_sp = is_unblocked ? frame_just_restored(stop) : 0;
    if (return_sp) {
        ct_faults_resumed(stop, return_sp);
        return;
    }
    note_new_mask(thread, mask);
    /* If it rang though it is blocked, the thread is in a call like sigsuspend. */
    if (!is_unblocked || !thread->handlers.count || !ct_thread_handling(thread)->blocks_signal)
        state->stops_to_follow = AFTER_NEW_MASK;
}

static void on_syscall_entry(follower *state, ct_stop *stop) {
    long number = stop->call.number;
    stop->thread->state = CT_THREAD_RUNNING;
    if (number == SYS_rt_sigreturn)
        state->return_sp = ct_registers_sp(&stop->registers);
    else
        ct_faults_notice_jumps(stop, (number == SYS_execve || number == SYS_execveat) &&
                                         stop->session->plan->judges_recoveries);
    if (number == SYS_exit_group)
        ct_faults_exiting(stop, (int)stop->call.arguments[0]);
}

static void on_syscall_exit(follower *state, ct_stop *stop) {
    if (state->return_sp)
        ct_faults_resumed(stop, state->return_sp);
    else if (stop->call.number == SYS_rt_sigprocmask && stop->thread->handlers.count)
        note_new_mask(stop->thread, ct_ptrace_mask(stop->thread->id));
    state->return_sp = 0;
}

static void on_entry(ct_stop *stop) {
    ct_faults_entered(stop);
    ct_taken_fault *taken = ct_thread_handling(stop->thread);
    if (taken)
        taken->blocks_signal = ct_ptrace_mask(stop->thread->id) & ct_signal_bit(taken->signo);
}

static void on_exec(ct_thread *thread) {
    CT_EACH (taken, &thread->handlers)
        taken->story->may_have_jumped |= !taken->blocks_signal && !taken->story->is_provoked;
    thread->handlers.count = 0;
    thread->left.story = NULL;
    thread->state = CT_THREAD_RUNNING;
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    ct_thread *thread = stop->thread;
    follower *state = ct_thread_state_of(self, thread);
    bool is_bell = ct_stop_is_bell(stop, CT_BELL_RETURN);
    state->is_queued &= !is_bell;
    if (state->is_armed && stop->kind != CT_STOP_EXEC)
        look_for_return(state, stop);
    if (stop->kind == CT_STOP_SYSCALL_ENTRY || stop->kind == CT_STOP_SYSCALL_EXIT) {
        state->stops_to_follow -= state->stops_to_follow > 0;
        (stop->kind == CT_STOP_SYSCALL_ENTRY ? on_syscall_entry : on_syscall_exit)(state, stop);
    } else if (stop->kind == CT_STOP_HANDLER) {
        state->stops_to_follow = 0;
        on_entry(stop);
    } else if (stop->kind == CT_STOP_STEP || (is_bell && !ct_faults_is_retrying(thread))) {
        thread->state = CT_THREAD_RUNNING;
    } else if (stop->kind == CT_STOP_EXEC) {
        on_exec(thread);
    } else if (stop->kind == CT_STOP_EXITING &&
               ct_registers_syscall_number(&stop->registers) == SYS_exit_group) {
        ct_faults_exiting(stop, (int)ct_registers_argument(&stop->registers, 0));
    } else if (stop->kind == CT_STOP_EXITING || stop->kind == CT_STOP_RESTING) {
        ct_faults_notice_jumps(stop, stop->session->plan->judges_recoveries);
    }
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    if (event->kind == CT_EVENT_LEFT)
        ((follower *)ct_thread_state_of(self, stop->thread))->stops_to_follow = AFTER_A_JUMP;
}

static void deliver(ct_stop *stop) {
    const ct_plan *plan = stop->session->plan;
    ct_thread *thread = stop->thread;
    int signo = thread->signal_due;
    if ((thread->process == stop->session->child || plan->whole_tree) &&
        (ct_is_fault_signal(signo) || signo == plan->extra_signal)) {
        ct_faults_taken(stop);
        if (ct_is_sent(stop->signal.si_code) && ct_task_has_signal(thread->id, "SigIgn", signo))
            ct_faults_ignored(stop);
    } else if (thread->state == CT_THREAD_ENTERING) {
        thread->state = CT_THREAD_RUNNING;
    }
}

/* A thread's last stop tells whether it was still in a handler. If it is alone and about to take a
 * fault, that is known already, and the stop would slow every plain death. */
static void choose_exit_stop(const ct_session *session, ct_thread *thread) {
    bool is_wanted = (session->plan->stop_at_exit || thread->latest.story) &&
                     !(thread->state == CT_THREAD_ENTERING && session->threads.count == 1);
    if (thread->exit_stop != (is_wanted ? CT_EXIT_STOP_ON : CT_EXIT_STOP_OFF))
        ct_ptrace_stop_at_exit(thread->id, is_wanted);
    thread->exit_stop = is_wanted ? CT_EXIT_STOP_ON : CT_EXIT_STOP_OFF;
}

static void before_resume(const ct_subscriber *self, ct_stop *stop) {
    ct_thread *thread = stop->thread;
    follower *state = ct_thread_state_of(self, thread);
    if (thread->signal_due)
        deliver(stop);
    choose_exit_stop(stop->session, thread);
    thread->wants_step |= ct_faults_is_retrying(thread);

    const ct_taken_fault *taken = ct_thread_handling(thread);
    bool was_armed = state->is_armed;
    state->is_armed = true; /* so that only other reasons to follow system calls show */
    /* A nested handler's frame must not save the bell as blocked. */
    if (!taken || thread->state == CT_THREAD_ENTERING ||
        (taken->saved_mask & ct_signal_bit(CT_SIGNAL_RETURN)) ||
        ct_thread_wants_syscalls(stop->session, thread))
        disarm(state, thread);
    else if (!was_armed)
        arm(state, thread);
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    const follower *state = ct_thread_state_of(self, thread);
    (void)session;
    return state->stops_to_follow || state->return_sp ||
           (thread->handlers.count && !state->is_armed) ||
           (thread->state == CT_THREAD_RESUMED && !ct_faults_is_retrying(thread));
}

ct_subscriber ct_handler_follower(void) {
    return (ct_subscriber){.thread_state_size = sizeof(follower),
                           .on_stop = on_stop,
                           .on_event = on_event,
                           .before_resume = before_resume,
                           .wants_syscalls = wants_syscalls};
}
