#include "observe/tracer.h"

#include "base/clock.h"
#include "inspect/signals.h"
#include "observe/detach.h"
#include "observe/futex.h"
#include "observe/handling.h"
#include "observe/keeper.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* This thread's tracees, wherever they are in the tree, and none of the host's own children. */
#define OWN_TRACEES ((int)(__WCLONE | __WNOTHREAD))

#define STUCK_THREAD_WAIT (250 * CT_MILLISECOND)
#define STRAGGLER_WAIT (100 * CT_MILLISECOND)
enum { STUCK_THREAD_LIMIT = 6, STOPS_BETWEEN_POLLS = 64 };

/* With coverage, a bare _exit is looked for among this many stops; more would slow the body. */
enum { STOPS_FOR_COVERAGE = 10000 };

typedef enum {
    STOP_GONE,
    STOP_SIGNAL,
    STOP_SYSCALL,
    STOP_GROUP,
    STOP_EXEC,
    STOP_EXITING,
    STOP_OTHER, /* a new thread, its creator, or an interrupt */
} stop_kind;

static stop_kind classify(int status) {
    if (!WIFSTOPPED(status))
        return STOP_GONE;
    switch (status >> 16) {
    case 0:
        return WSTOPSIG(status) == (SIGTRAP | 0x80) ? STOP_SYSCALL : STOP_SIGNAL;
    case PTRACE_EVENT_STOP:
        return WSTOPSIG(status) == SIGTRAP ? STOP_OTHER : STOP_GROUP;
    case PTRACE_EVENT_EXEC:
        return STOP_EXEC;
    case PTRACE_EVENT_EXIT:
        return STOP_EXITING;
    default:
        return STOP_OTHER;
    }
}

static bool is_judged(const ct_session *session, const ct_thread *thread) {
    return thread->process == session->child;
}

static bool answer_bell(ct_stop *stop, const siginfo_t *info) {
    if (info->si_signo != SIGSTOP || info->si_code != SI_QUEUE)
        return false;
    if (info->si_value.sival_int == CT_BELL_READY)
        ct_session_catch_up(stop->session, stop);
    else if (info->si_value.sival_int == CT_BELL_LEAK_CHECK)
        ct_detach_expect_leak_check(stop->session, stop->process);
    return true;
}

/* Returns the signal to deliver, or 0. */
static int on_signal(ct_stop *stop, ct_thread *thread, bool was_stepping) {
    const ct_plan *plan = stop->session->plan;
    siginfo_t info;
    if (!ct_tracee_get_signal(thread->id, &info))
        return 0;
    if (thread->id == stop->session->coverage.thread)
        return ct_watches_hit(stop, thread, &info) || was_stepping ? 0 : ct_coverage_put_back(stop);
    if (answer_bell(stop, &info))
        return 0;
    bool entering = thread->state == CT_THREAD_ENTERING;
    if (info.si_signo == SIGTRAP && entering && info.si_code == SIGTRAP) {
        ct_handling_entered(stop, thread);
        return 0;
    }
    if (info.si_signo == SIGTRAP && (entering || was_stepping) &&
        (info.si_code == TRAP_TRACE || info.si_code == TRAP_BRKPT)) {
        thread->state = CT_THREAD_RUNNING;
        return 0;
    }
    if (ct_watches_hit(stop, thread, &info))
        return 0;
    if (is_judged(stop->session, thread) &&
        (ct_is_fault_signal(info.si_signo) || info.si_signo == plan->extra_signal)) {
        /* From here an exit is seen among the handler's system calls, and a death needs no stop. */
        if (plan->stop_at_exit)
            ct_tracee_stop_at_exit(thread->id, false);
        ct_handling_fault(stop, thread, &info);
    } else if (entering) {
        thread->state = CT_THREAD_RUNNING;
    }
    if (!ct_coverage_divert(stop, &info))
        return info.si_signo;
    thread->state = CT_THREAD_RUNNING;
    return 0;
}

static void record_exiting(ct_stop *stop, ct_thread *thread, int status) {
    const ct_session *session = stop->session;
    if (!is_judged(session, thread) || session->mailbox->returned || thread->is_exiting)
        return;
    thread->is_exiting = true;
    ct_event event = ct_handling_event(stop, thread, CT_EVENT_EXITING);
    event.end = (ct_end){CT_END_EXITED, status & 0xff};
    ct_session_record(stop, &event);
}

static void on_syscall(ct_stop *stop, ct_thread *thread) {
    ct_syscall call;
    if (!ct_tracee_get_syscall(thread->id, &call)) {
        if (errno != ESRCH)
            ct_session_fail(stop->session, "following a handler needs Linux 5.3 or later", errno);
        return;
    }
    if (thread->id == stop->session->coverage.thread)
        return;
    ct_handling_syscall(stop, thread, &call);
    if (!call.is_entry)
        return;
    ct_detach_on_syscall(stop, thread, &call);
    if (call.number == SYS_exit_group) {
        record_exiting(stop, thread, (int)call.arguments[0]);
        ct_coverage_divert(stop, NULL);
    }
}

static void on_exiting(ct_stop *stop, ct_thread *thread) {
    if (ct_registers_syscall_number(&stop->registers) == SYS_exit_group)
        record_exiting(stop, thread, (int)ct_registers_argument(&stop->registers, 0));
}

/* The thread that called exec takes over the leader's id, and every handler is gone. */
static ct_thread *on_exec(ct_session *session, pid_t process) {
    unsigned long former = 0;
    ct_tracee_get_message(process, &former);
    ct_threads_remove(&session->threads, (pid_t)former);
    ct_threads_remove(&session->threads, process);
    if (process == session->child) {
        session->has_execed = true;
        session->first_map = (uint16_t)session->seen->maps.count;
        session->watches.list.count = 0;
    }
    ct_capture_drain(&session->capture, session->seen);
    session->capture.reads_findings_on_stderr = true;
    ct_thread *thread = ct_threads_add(&session->threads, process);
    if (thread)
        ct_detach_on_exec(thread);
    return thread;
}

static void on_gone(ct_session *session, pid_t id, int status) {
    ct_threads_remove(&session->threads, id);
    if (id == session->child)
        ct_session_end_by_status(session, status);
}

static ct_thread *stopped_thread(ct_session *session, pid_t id, stop_kind kind) {
    ct_thread *thread =
        kind == STOP_EXEC ? on_exec(session, id) : ct_threads_find(&session->threads, id);
    thread = thread ? thread : ct_threads_add(&session->threads, id);
    if (!thread) {
        kill(id, SIGKILL);
        ct_session_fail(session, "cannot follow a new thread", ENOMEM);
    }
    return thread;
}

static bool open_stop(ct_stop *stop, ct_session *session, const ct_thread *thread) {
    *stop = (ct_stop){.session = session, .thread = thread->id, .process = thread->process};
    return ct_tracee_get_registers(thread->id, &stop->registers);
}

static void on_status(ct_session *session, pid_t id, int status) {
    stop_kind kind = classify(status);
    if (kind == STOP_GONE) {
        on_gone(session, id, status);
        return;
    }
    ct_thread *thread = stopped_thread(session, id, kind);
    ct_stop stop;
    if (!thread || !open_stop(&stop, session, thread))
        return;
    bool was_stepping = thread->stepping_over;
    ct_watches_end_step(&stop, thread);
    int signo = 0;
    if (kind == STOP_SIGNAL)
        signo = on_signal(&stop, thread, was_stepping);
    else if (kind == STOP_SYSCALL)
        on_syscall(&stop, thread);
    else if (kind == STOP_EXITING)
        on_exiting(&stop, thread);
    if (thread->departure != CT_STAYS)
        ct_detach_thread(session, thread, signo);
    else if (kind == STOP_GROUP)
        ct_tracee_stay_stopped(id);
    else if (!session->over || kind == STOP_EXITING)
        ct_tracee_resume(id, ct_handling_pace(thread), signo);
}

static void note_stuck(ct_session *session, ct_thread *thread) {
    ct_stop stop;
    if (open_stop(&stop, session, thread))
        ct_handling_stuck(&stop, thread);
}

/* Stops a few threads, those in a handler first, to show the driver where they are. */
static size_t interrupt_some(ct_session *session) {
    size_t count = 0;
    for (int in_handler = 1; in_handler >= 0; in_handler--)
        CT_EACH (thread, &session->threads)
            if (count < STUCK_THREAD_LIMIT && (thread->handling.count > 0) == in_handler &&
                ct_tracee_interrupt(thread->id)) {
                thread->is_interrupted = true;
                count++;
            }
    return count;
}

static void time_out(ct_session *session) {
    if (session->coverage.thread) {
        /* It is saving its coverage, and stuck there. Any signal brings it back. */
        tgkill(session->child, session->coverage.thread, SIGSTOP);
        session->deadline = ct_now() + STUCK_THREAD_WAIT;
        return;
    }
    int limit = session->timeout_ms;
    int64_t until = ct_now() + STUCK_THREAD_WAIT;
    for (size_t left = interrupt_some(session); left && !session->over;) {
        int status = 0;
        pid_t id = waitpid(-1, &status, WNOHANG | OWN_TRACEES);
        ct_thread *thread = id > 0 ? stopped_thread(session, id, STOP_OTHER) : NULL;
        if (id < 0 || (id == 0 && ct_now() >= until))
            break;
        if (!thread) {
            ct_session_pause(session, until);
            continue;
        }
        left -= thread->is_interrupted;
        if (classify(status) == STOP_GONE)
            ct_threads_remove(&session->threads, id);
        else if (thread->is_interrupted)
            note_stuck(session, thread);
        if (classify(status) == STOP_EXITING)
            ct_tracee_resume(id, CT_RUN_FREELY, 0);
    }
    ct_session_end(session, (ct_end){CT_END_TIMEOUT, limit});
}

static void poll_detached_child(ct_session *session) {
    int status = 0;
    pid_t ended = session->keeper ? 0 : waitpid(session->child, &status, WNOHANG);
    if (session->keeper)
        ct_keeper_poll(session);
    else if (ended < 0)
        ct_session_lose_status(session);
    else if (ended > 0)
        ct_session_end_by_status(session, status);
    session->is_detached = !session->over;
}

static void follow(ct_session *session) {
    for (unsigned stops = 1; !session->over; stops++) {
        int status = 0;
        pid_t id = waitpid(-1, &status, WNOHANG | OWN_TRACEES);
        if (id > 0) {
            on_status(session, id, status);
            ct_detach_finish(session);
            ct_waiter_expect_more(&session->waiter);
        } else if (session->is_detached) {
            poll_detached_child(session);
        } else if (id < 0) {
            ct_session_lose_status(session);
        }
        /* A busy child must not keep us from its output, or from the clock. */
        if (session->over || (id > 0 && stops % STOPS_BETWEEN_POLLS != 0))
            continue;
        if (ct_now() >= session->deadline)
            time_out(session);
        else
            ct_session_pause(session, id > 0 ? 0 : session->deadline);
    }
}

/* A process that was being forked just now is not in the table yet, so wait until the kernel says
 * that no tracee is left. A host's own clone children look the same, hence the time limit. */
static void kill_and_reap(ct_session *session) {
    if (session->is_detached && !session->keeper) {
        kill(-session->child, SIGKILL);
        kill(session->child, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(session->child, NULL, 0));
    }
    CT_EACH (thread, &session->threads)
        kill(thread->process, SIGKILL);
    int64_t until = ct_now() + STRAGGLER_WAIT;
    for (;;) {
        int status = 0;
        pid_t id = waitpid(-1, &status, OWN_TRACEES | (session->threads.count ? 0 : WNOHANG));
        if ((id < 0 && errno != EINTR) || (id == 0 && ct_now() >= until))
            return;
        if (id == 0) {
            struct timespec nap = ct_timespec(50 * CT_MICROSECOND);
            nanosleep(&nap, NULL);
        } else if (id > 0 && classify(status) == STOP_GONE) {
            ct_threads_remove(&session->threads, id);
        } else if (id > 0) {
            kill(id, SIGKILL);
            ct_tracee_resume(id, CT_RUN_FREELY, 0);
            until = ct_now() + STRAGGLER_WAIT;
        }
    }
}

void ct_tracer_run(ct_session *session) {
    ct_thread *first = stopped_thread(session, session->child, STOP_OTHER);
    if (first && session->coverage.stack) {
        first->syscall_stops = STOPS_FOR_COVERAGE;
        ct_tracee_interrupt(first->id);
    }
    ct_futex_set(&session->mailbox->gate, 1);
    follow(session);
    kill_and_reap(session);
}
