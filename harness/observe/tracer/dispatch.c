/* From a wait status to a stop that subscribers can read, and on to their answer. */
#include "observe/tracer/tracer.h"

#include "inspect/signals.h"
#include "observe/faults/faults.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"

#include <errno.h>
#include <sys/wait.h>

static bool is_bell(const siginfo_t *signal) {
    return signal->si_code == SI_QUEUE && signal->si_value.sival_int > CT_MARK_SET &&
           signal->si_value.sival_int < CT_BELL_LIMIT;
}

static ct_stop_kind classify_signal(ct_stop *stop, bool was_stepping) {
    const siginfo_t *signal = &stop->signal;
    bool is_entering = stop->thread->state == CT_THREAD_ENTERING;
    if (is_bell(signal))
        return CT_STOP_BELL;
    if (signal->si_signo == SIGTRAP && is_entering && signal->si_code == SIGTRAP)
        return CT_STOP_HANDLER;
    if (signal->si_signo == SIGTRAP && (is_entering || was_stepping) &&
        (ct_trap_may_end_step(signal) || signal->si_code == SIGTRAP))
        return CT_STOP_STEP;
    return ct_breakpoint_recognise(stop) ? CT_STOP_BREAKPOINT : CT_STOP_SIGNAL;
}

/* At a trap, the kernel takes the oldest signal that looks like a fault, though that may be one
 * that a handler has queued and still blocks. Passed on, it is only queued again. */
static bool is_taken_by_mistake(const ct_stop *stop) {
    const ct_thread *thread = stop->thread;
    return thread->handlers.count && !ct_is_sent(stop->signal.si_code) &&
           (thread->is_stepping || ct_registers_syscall_number(&stop->registers, thread->id) < 0) &&
           (ct_ptrace_mask(thread->id) & ct_signal_bit(stop->signal.si_signo));
}

/* Returns false if the thread is no longer stopped. */
static bool classify(ct_stop *stop) {
    ct_thread *thread = stop->thread;
    if (stop->kind == CT_STOP_SIGNAL && !ct_ptrace_get_signal(thread->id, &stop->signal))
        return false;
    if (stop->kind == CT_STOP_SIGNAL && stop->signal.si_signo != SIGTRAP &&
        is_taken_by_mistake(stop)) {
        ct_ptrace_resume(thread->id, thread->is_stepping ? CT_RUN_ONE_STEP : CT_RUN_TO_SYSCALL,
                         stop->signal.si_signo);
        return false;
    }
    bool was_stepping = ct_thread_end_step(thread);
    ct_breakpoint_end_step(stop);
    if (stop->kind == CT_STOP_SIGNAL) {
        stop->kind = classify_signal(stop, was_stepping);
    } else if (stop->kind == CT_STOP_SYSCALL_ENTRY) {
        bool is_entry = false;
        if (!ct_stop_check(stop, ct_ptrace_get_syscall(thread->id, &is_entry, &thread->call),
                           "following system calls needs Linux 5.3 or later"))
            return false;
        stop->kind = is_entry ? CT_STOP_SYSCALL_ENTRY : CT_STOP_SYSCALL_EXIT;
        stop->call = thread->call;
        ct_registers_note_call(&stop->registers, &stop->call);
        thread->call.number = is_entry ? thread->call.number : -1;
    }
    return true;
}

static void on_ready_bell(ct_stop *stop) {
    ct_session *session = stop->session;
    ct_session_catch_up(session);
    ct_session_set_timeout(session, session->plan->timeout_ms);
    ct_session_publish(stop, (ct_event){CT_EVENT_READY, .process = stop->thread->process,
                                        .thread = stop->thread->id});
}

static void answer(ct_stop *stop) {
    ct_session *session = stop->session;
    ct_thread *thread = stop->thread;
    thread->signal_due = stop->kind == CT_STOP_SIGNAL ? stop->signal.si_signo : 0;
    CT_NOTIFY(session, on_stop, stop);
    if (stop->kind == CT_STOP_BREAKPOINT)
        ct_breakpoint_hit(stop);
    else if (ct_stop_is_bell(stop, CT_BELL_READY))
        on_ready_bell(stop);
    CT_NOTIFY(session, before_resume, stop);

    if (thread->is_detached)
        ct_threads_remove(&session->threads, thread);
    else if (stop->kind == CT_STOP_GROUP && !thread->is_held)
        ct_ptrace_stay_stopped(thread->id);
    else if (stop->kind == CT_STOP_EXITING || (!session->over && !thread->is_held))
        ct_thread_resume(session, thread);
}

/* The thread that called exec takes over the leader's id. */
static void on_exec(ct_session *session, pid_t process) {
    unsigned long former = 0;
    ct_ptrace_get_message(process, &former);
    ct_thread *caller = ct_threads_find(&session->threads, (pid_t)former);
    if (caller && caller->id != process) {
        ct_threads_remove(&session->threads, ct_threads_find(&session->threads, process));
        caller->id = process;
    }
    session->has_execed |= process == session->child;
    session->shared_modules = session->has_execed ? 0 : session->shared_modules;
    session->mapped_process = process == session->mapped_process ? 0 : session->mapped_process;
    ct_capture_drain(&session->capture, session->seen);
    session->capture.reads_findings_on_stderr = true;
}

static void on_gone(ct_session *session, pid_t id, int wait_status) {
    ct_thread *thread = ct_threads_find(&session->threads, id);
    bool is_process = id == session->child || (thread && thread->process == id);
    if (thread && WIFSIGNALED(wait_status))
        ct_faults_killed(thread, WTERMSIG(wait_status));
    ct_threads_remove(&session->threads, thread);
    if (is_process)
        ct_session_process_ended(session, id, wait_status);
}

void ct_tracer_dispatch(ct_session *session, pid_t id, int wait_status) {
    if (!WIFSTOPPED(wait_status)) {
        on_gone(session, id, wait_status);
        return;
    }
    ct_stop_kind kind = ct_stop_kind_of(wait_status);
    if (kind == CT_STOP_EXEC)
        on_exec(session, id);
    ct_thread *known = ct_threads_find(&session->threads, id);
    ct_thread *thread = known ? known : ct_threads_add(&session->threads, id, session->child);
    ct_stop stop;
    if (!thread) {
        kill(id, SIGKILL);
        ct_session_fail(session, "cannot follow a new thread", ENOMEM);
    } else if (ct_stop_open(&stop, session, thread, kind) && classify(&stop)) {
        stop.is_first = !known;
        answer(&stop);
    }
}
