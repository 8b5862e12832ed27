#include "observe/dispatch.h"

#include "inspect/memory.h"
#include "inspect/signals.h"
#include "observe/blind_spots.h"
#include "observe/detach.h"
#include "observe/handling.h"
#include "observe/report_hooks.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

ct_stop_kind ct_classify_status(int status) {
    if (!WIFSTOPPED(status))
        return CT_STOP_GONE;
    switch (status >> 16) {
    case 0:
        return WSTOPSIG(status) == (SIGTRAP | 0x80) ? CT_STOP_SYSCALL : CT_STOP_SIGNAL;
    case PTRACE_EVENT_STOP:
        return WSTOPSIG(status) == SIGTRAP ? CT_STOP_RESTING : CT_STOP_GROUP;
    case PTRACE_EVENT_EXEC:
        return CT_STOP_EXEC;
    case PTRACE_EVENT_EXIT:
        return CT_STOP_EXITING;
    default:
        return CT_STOP_CREATING;
    }
}

static bool is_judged(const ct_session *session, const ct_thread *thread) {
    return thread->process == session->child || session->plan->is_program;
}

static void record_exiting(ct_stop *stop, ct_thread *thread, int status) {
    const ct_session *session = stop->session;
    /* A wrapper script's many small helpers all exit, and are of no interest. */
    bool is_of_interest = thread->process == session->child || thread->latest.serial;
    if (!is_of_interest || session->mailbox->returned || thread->is_exiting)
        return;
    thread->is_exiting = true;
    ct_event event = ct_handling_event(stop, thread, CT_EVENT_EXITING);
    event.end = (ct_end){CT_END_EXITED, status & 0xff};
    ct_session_record(stop, &event);
}

/* The tracer is about to let go, and will not see the exit itself. */
static void before_leak_check(ct_stop *stop, ct_thread *thread) {
    const ct_mailbox *mailbox = stop->session->mailbox;
    if (thread->process == stop->session->child && mailbox->exited == CT_MARK_SET) {
        ct_handling_update(stop, thread);
        record_exiting(stop, thread, mailbox->exit_status);
    }
    ct_detach_expect_leak_check(stop->session, stop->process);
}

static bool answer_bell(ct_stop *stop, ct_thread *thread, const siginfo_t *info) {
    if (info->si_signo != SIGSTOP || info->si_code != SI_QUEUE)
        return false;
    if (info->si_value.sival_int == CT_BELL_READY)
        ct_session_catch_up(stop->session, stop);
    else if (info->si_value.sival_int == CT_BELL_LEAK_CHECK)
        before_leak_check(stop, thread);
    return true;
}

/* Returns the signal to deliver, or 0. */
static int on_signal(ct_stop *stop, ct_thread *thread, bool was_stepping) {
    const ct_plan *plan = stop->session->plan;
    siginfo_t info;
    if (!ct_tracee_get_signal(thread->id, &info))
        return 0;
    if (ct_report_hooks_hit(stop, &info))
        return 0;
    if (thread->id == stop->session->coverage.thread)
        return ct_watches_hit(stop, thread, &info) || was_stepping ? 0 : ct_coverage_put_back(stop);
    if (answer_bell(stop, thread, &info))
        return 0;
    bool entering = thread->state == CT_THREAD_ENTERING;
    if (info.si_signo == SIGTRAP && entering && info.si_code == SIGTRAP) {
        ct_handling_entered(stop, thread);
        return 0;
    }
    was_stepping |= ct_lockstep_has(&stop->session->lockstep, thread->id);
    if (info.si_signo == SIGTRAP && (entering || was_stepping) &&
        (info.si_code == TRAP_TRACE || info.si_code == TRAP_BRKPT)) {
        thread->state = CT_THREAD_RUNNING;
        return 0;
    }
    if (ct_watches_hit(stop, thread, &info) || ct_program_on_signal(stop, thread, &info))
        return 0;
    if (is_judged(stop->session, thread) &&
        (ct_is_fault_signal(info.si_signo) || info.si_signo == plan->extra_signal)) {
        /* From here an exit is seen among the handler's system calls. A death needs a stop only to
         * tell whether the thread was still in the handler. */
        if (plan->stop_at_exit || ct_handling_is_exact(stop->session))
            ct_tracee_stop_at_exit(thread->id, ct_handling_is_exact(stop->session));
        ct_handling_fault(stop, thread, &info);
    } else if (entering) {
        thread->state = CT_THREAD_RUNNING;
    }
    if (!ct_coverage_divert(stop, &info))
        return info.si_signo;
    thread->state = CT_THREAD_RUNNING;
    return 0;
}

static void note_action(ct_stop *stop, const ct_syscall *call) {
    int signo = (int)call->arguments[0];
    uintptr_t action[2]; /* the handler and the flags */
    if (!(ct_is_fault_signal(signo) || signo == SIGUSR2) ||
        ct_memory_read(stop->thread, call->arguments[1], action, sizeof action) != sizeof action)
        return;
    ct_action_change *change = CT_PUSH(&stop->session->seen->actions);
    if (change)
        *change = (ct_action_change){stop->process, signo, (unsigned)action[1],
                                     ct_session_place(stop, action[0], false)};
}

/* Returns whether the thread is on its way into the call. */
static bool on_syscall(ct_stop *stop, ct_thread *thread) {
    ct_session *session = stop->session;
    ct_syscall call;
    if (!ct_tracee_get_syscall(thread->id, &call)) {
        if (errno != ESRCH)
            ct_session_fail(session, "following a handler needs Linux 5.3 or later", errno);
        return false;
    }
    if (thread->id == session->coverage.thread)
        return call.is_entry;
    ct_handling_syscall(stop, thread, &call);
    ct_program_on_syscall(stop, thread, &call);
    if (!call.is_entry)
        return false;
    ct_stall_on_syscall(&session->stall, &call);
    ct_detach_on_syscall(stop, thread, &call);
    if (call.number == SYS_rt_sigaction && session->plan->follows_actions && !session->seen->ready)
        note_action(stop, &call);
    if (call.number == SYS_exit_group) {
        record_exiting(stop, thread, (int)call.arguments[0]);
        ct_coverage_divert(stop, NULL);
    }
    return true;
}

static void on_exiting(ct_stop *stop, ct_thread *thread) {
    if (ct_registers_syscall_number(&stop->registers) == SYS_exit_group)
        record_exiting(stop, thread, (int)ct_registers_argument(&stop->registers, 0));
}

/* The thread that called exec takes over the leader's id, and every handler is gone. */
static void on_exec(ct_session *session, pid_t process) {
    unsigned long former = 0;
    ct_tracee_get_message(process, &former);
    ct_threads_remove(&session->threads, (pid_t)former);
    ct_threads_remove(&session->threads, process);
    session->has_execed |= process == session->child;
    if (process == session->mapped_process)
        session->mapped_process = 0;
    ct_watches_forget(&session->watches, process);
    CT_EACH (change, &session->seen->actions)
        change->signo = change->process == process ? 0 : change->signo;
    ct_capture_drain(&session->capture, session->seen);
    session->capture.reads_findings_on_stderr = true;
    ct_blind_spots_on_exec(session, process);
    ct_thread *thread = ct_stopped_thread(session, process);
    if (thread) {
        thread->is_new_image = true;
        ct_detach_on_exec(thread);
    }
}

static void on_gone(ct_session *session, pid_t id, int status) {
    const ct_thread *thread = ct_threads_find(&session->threads, id);
    bool is_process = id == session->child || (thread && thread->process == id);
    ct_threads_remove(&session->threads, id);
    if (session->plan->is_program && is_process)
        ct_program_on_end(session, id, status);
    else if (id == session->child)
        ct_session_end_by_status(session, status);
}

ct_thread *ct_stopped_thread(ct_session *session, pid_t id) {
    ct_thread *thread = ct_threads_find(&session->threads, id);
    session->stall.unmet -= !thread;
    thread = thread ? thread : ct_threads_add(&session->threads, id);
    if (!thread) {
        kill(id, SIGKILL);
        ct_session_fail(session, "cannot follow a new thread", ENOMEM);
    }
    return thread;
}

bool ct_stop_open(ct_stop *stop, ct_session *session, const ct_thread *thread) {
    *stop = (ct_stop){.session = session, .thread = thread->id, .process = thread->process};
    return ct_tracee_get_registers(thread->id, &stop->registers);
}

static void on_stop(ct_stop *stop, ct_thread *thread, ct_stop_kind kind) {
    ct_session *session = stop->session;
    bool was_stepping = ct_step_end(thread);
    ct_watches_end_step(stop, thread);
    ct_stall_on_stop(session);
    ct_released_on_stop(stop);
    session->stall.unmet += kind == CT_STOP_CREATING;
    int signo = kind == CT_STOP_SIGNAL ? on_signal(stop, thread, was_stepping) : 0;
    bool is_in_syscall =
        kind == CT_STOP_SYSCALL ? on_syscall(stop, thread) : kind == CT_STOP_CREATING;
    if (kind == CT_STOP_EXITING || kind == CT_STOP_RESTING || thread->departure != CT_STAYS)
        ct_handling_update(stop, thread);
    if (kind == CT_STOP_EXITING)
        on_exiting(stop, thread);
    else if (kind == CT_STOP_RESTING)
        ct_program_on_rest(stop, thread);

    if (thread->departure != CT_STAYS)
        ct_detach_thread(session, thread, signo);
    else if (kind == CT_STOP_GROUP)
        ct_tracee_stay_stopped(thread->id);
    else if (kind == CT_STOP_EXITING ||
             (!session->over && !ct_lockstep_resume(stop, thread, signo, is_in_syscall)))
        ct_tracee_resume(thread->id, ct_handling_pace(session, thread), signo);
}

void ct_dispatch(ct_session *session, pid_t id, int status) {
    ct_stop_kind kind = ct_classify_status(status);
    if (kind == CT_STOP_GONE) {
        on_gone(session, id, status);
        return;
    }
    if (kind == CT_STOP_EXEC)
        on_exec(session, id);
    ct_thread *thread = ct_stopped_thread(session, id);
    ct_stop stop;
    if (thread && ct_stop_open(&stop, session, thread))
        on_stop(&stop, thread, kind);
}
