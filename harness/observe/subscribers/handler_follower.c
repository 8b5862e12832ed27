/* Following a handler's system calls shows its return, but takes two stops for each. So after the
 * first few, the return is noticed by a bell: a signal that is queued meanwhile, and kept blocked
 * until sigreturn restores the mask. The thread then stops before its first instruction.
 *
 * A handler could see the bell in its mask, or keep it blocked through its context. Those that deal
 * in masks are short ones, and are over before it is used. crashtest's own do not mind it. */
#include "observe/subscribers/subscribers.h"

#include "base/memory.h"
#include "inspect/signals.h"
#include "inspect/task.h"
#include "observe/faults/faults.h"
#include "observe/tracer/control.h"

#include <errno.h>
#include <sys/syscall.h>

/* In system-call stops: at the start of a handler; after a change of mask that may be the start of
 * siglongjmp, or another signal; and after a seeming jump that may be a visit to another stack. */
enum { AT_THE_START = 32, FOR_A_WHILE = 16, AFTER_A_JUMP = 2000 };

typedef struct {
    bool is_queued;
    bool is_armed;
    bool is_blocked_by_us;
    bool will_restore_our_mask;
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

static bool is_at(const ct_stop *stop, const ct_registers *registers) {
    return ct_registers_pc(registers) == ct_registers_pc(&stop->registers) &&
           ct_registers_sp(registers) == ct_registers_sp(&stop->registers);
}

/* The frame that would bring the thread to just where it is, with the bell as it is; or 0. */
static uintptr_t frame_just_restored(const ct_stop *stop, bool is_bell_unblocked) {
    pid_t thread = stop->thread->id;
    for (size_t i = stop->thread->handlers.count; i-- > 0;) {
        const ct_signal_frame *frame = &stop->thread->handlers.items[i].frame;
        ct_registers saved;
        if (ct_registers_read_context(&saved, thread, frame->context) && is_at(stop, &saved) &&
            (is_bell_unblocked ||
             (ct_memory_word(thread, frame->context + offsetof(ucontext_t, uc_sigmask)) &
              ct_signal_bit(CT_SIGNAL_RETURN))))
            return frame->return_sp;
    }
    return 0;
}

static void note_new_mask(ct_thread *thread, uint64_t mask) {
    if (thread->left.story)
        thread->left.blocks_signal &= (mask & ct_signal_bit(thread->left.signo)) != 0;
    CT_EACH (taken, &thread->handlers)
        taken->blocks_signal &= (mask & ct_signal_bit(taken->signo)) != 0;
}

/* A signal that the handler left pending comes before the bell, so the mask is what tells. */
static void look_for_return(follower *state, ct_stop *stop) {
    ct_thread *thread = stop->thread;
    uint64_t mask = ct_ptrace_mask(thread->id);
    bool is_unblocked = !(mask & ct_signal_bit(CT_SIGNAL_RETURN));
    bool has_rung = is_unblocked || !state->is_queued;
    uintptr_t return_sp =
        has_rung || stop->kind == CT_STOP_SIGNAL ? frame_just_restored(stop, is_unblocked) : 0;
    if (!has_rung && !return_sp)
        return;
    state->is_armed = false;
    state->is_blocked_by_us &= !is_unblocked && !return_sp;
    if (return_sp) {
        ct_faults_resumed(stop, return_sp);
        return;
    }
    note_new_mask(thread, mask);
    if (!is_unblocked && (intptr_t)ct_registers_result(&stop->registers) == -EINTR) {
        ct_registers again = stop->registers;
        ct_registers_repeat_syscall(&again);
        ct_stop_set_registers(stop, &again);
    }
    /* If it rang though it is blocked, the thread was in a call like epoll_pwait. */
    if (!is_unblocked || !thread->handlers.count || !ct_thread_handling(thread)->blocks_signal)
        state->stops_to_follow = FOR_A_WHILE;
}

static void on_syscall_entry(follower *state, ct_stop *stop) {
    long number = stop->call.number;
    /* The handler of some other signal may run before a retry. */
    if (!ct_faults_is_retrying(stop->thread) || !state->stops_to_follow)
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
    if (stop->call.number == SYS_rt_sigprocmask && state->will_restore_our_mask) {
        state->will_restore_our_mask = false;
        state->is_blocked_by_us = true;
    }
    if (state->return_sp)
        ct_faults_resumed(stop, state->return_sp);
    else if (stop->call.number == SYS_rt_sigprocmask && stop->thread->latest.story)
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

/* A process that a handler forks inherits the mask. Newer glibc blocks every signal around the
 * fork, so there the child gets that mask back with its first sigprocmask. */
static void disown_bell(const ct_subscriber *self, const ct_stop *stop) {
    follower *state = ct_thread_state_of(self, stop->thread);
    CT_EACH_THREAD (other, &stop->session->threads)
        state->is_blocked_by_us |=
            ((follower *)ct_thread_state_of(self, other))->is_blocked_by_us &&
            (stop->thread->id == stop->thread->process &&
             ct_task_read(stop->thread->id).parent == other->process);
    const uint64_t unblockable = ct_signal_bit(SIGKILL) | ct_signal_bit(SIGSTOP);
    state->will_restore_our_mask =
        state->is_blocked_by_us && !~(ct_ptrace_mask(stop->thread->id) | unblockable);
    if (state->will_restore_our_mask)
        state->stops_to_follow = FOR_A_WHILE;
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    ct_thread *thread = stop->thread;
    follower *state = ct_thread_state_of(self, thread);
    bool is_bell = ct_stop_is_bell(stop, CT_BELL_RETURN);
    state->is_queued &= !is_bell;
    if (stop->is_first)
        disown_bell(self, stop);
    if (state->is_armed && stop->kind != CT_STOP_EXEC)
        look_for_return(state, stop);
    if (stop->kind == CT_STOP_SYSCALL_ENTRY || stop->kind == CT_STOP_SYSCALL_EXIT) {
        state->stops_to_follow -= state->stops_to_follow > 0;
        (stop->kind == CT_STOP_SYSCALL_ENTRY ? on_syscall_entry : on_syscall_exit)(state, stop);
    } else if (stop->kind == CT_STOP_HANDLER) {
        state->stops_to_follow = stop->session->seen->facts.is_built_in ? 0 : AT_THE_START;
        on_entry(stop);
    } else if (stop->kind == CT_STOP_STEP || (is_bell && !ct_faults_is_retrying(thread))) {
        thread->state = CT_THREAD_RUNNING;
    } else if (stop->kind == CT_STOP_EXEC) {
        on_exec(thread);
    } else if (stop->kind == CT_STOP_EXITING &&
               ct_registers_syscall_number(&stop->registers, thread->id) == SYS_exit_group) {
        ct_faults_exiting(stop, (int)ct_registers_argument(&stop->registers, 0));
    } else if (stop->kind == CT_STOP_EXITING || stop->kind == CT_STOP_RESTING) {
        ct_faults_notice_jumps(stop, stop->session->plan->judges_recoveries);
    }
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    follower *state = ct_thread_state_of(self, stop->thread);
    if (event->kind == CT_EVENT_LEFT || event->kind == CT_EVENT_RESUMED)
        state->stops_to_follow = event->kind == CT_EVENT_LEFT ? AFTER_A_JUMP : 0;
}

static void deliver(ct_stop *stop) {
    const ct_plan *plan = stop->session->plan;
    ct_thread *thread = stop->thread;
    int signo = thread->signal_due;
    if ((thread->process == stop->session->child || plan->whole_tree || thread->runs_crasher) &&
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

/* A call like epoll_pwait lets the bell in, and fails. Where the kernel has by then forgotten the
 * call, it cannot be repeated, so only our own handlers get the bell: they make no such call. */
static bool may_use_bell(const ct_session *session) {
    return !CT_REWINDS_BEFORE_A_SIGNAL || session->seen->facts.is_built_in;
}

static void before_resume(const ct_subscriber *self, ct_stop *stop) {
    ct_thread *thread = stop->thread;
    follower *state = ct_thread_state_of(self, thread);
    if (thread->signal_due)
        deliver(stop);
    choose_exit_stop(stop->session, thread);
    /* A step shows whether a retry gets past. */
    if (ct_faults_is_retrying(thread) && is_at(stop, &thread->resumed_with)) {
        thread->wants_step |= !thread->signal_due;
        state->stops_to_follow = thread->signal_due ? FOR_A_WHILE : 0;
    }

    const ct_taken_fault *taken = ct_thread_handling(thread);
    bool was_armed = state->is_armed;
    state->is_armed = true; /* so that only other reasons to follow system calls show */
    /* A nested handler's frame must not save the bell as blocked. */
    if (!taken || thread->state == CT_THREAD_ENTERING || !may_use_bell(stop->session) ||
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
