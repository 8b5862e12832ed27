#include "observe/tracer/detached_processes.h"

#include "base/memory.h"
#include "inspect/signals.h"
#include "inspect/task.h"
#include "observe/launch/subreaper.h"
#include "observe/tracer/ptrace.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define BETWEEN_LOOKS (4 * CT_MILLISECOND)

enum { AT_ONCE = 0, FOR_EVER = -1 };

/* A bell that is on its way would kill a thread that nobody traces. */
bool ct_thread_let_go(ct_thread *thread) {
    return !(ct_task_due_signals(thread->id) & ct_signal_bit(CT_SIGNAL_RETURN)) &&
           ct_ptrace_detach(thread->id, thread->signal_due);
}

static void count_running(ct_detached_processes *detached, ct_session *session, unsigned running) {
    session->untraced += running - detached->running;
    detached->running = running;
}

void ct_detached_add(ct_detached_processes *detached, ct_session *session, pid_t process) {
    count_running(detached, session, detached->running + 1);
    if (process == session->child) {
        detached->has_child = true;
        ct_waiter_only_nap(&session->waiter);
        return;
    }
    int handle = (int)syscall(SYS_pidfd_open, process, 0);
    ct_detached_process *slot = handle >= 0 ? CT_PUSH(&detached->others) : NULL;
    if (slot) {
        *slot = (ct_detached_process){process, handle};
        return;
    }
    ct_session_fail(session, "cannot follow a process that has been let go of", errno);
    kill(process, SIGKILL);
    if (handle >= 0)
        close(handle);
}

static bool has_ended(const ct_detached_process *one, int timeout_ms) {
    struct pollfd watched = {.fd = one->handle, .events = POLLIN};
    return TEMP_FAILURE_RETRY(poll(&watched, 1, timeout_ms)) > 0;
}

static bool forget(ct_detached_processes *detached, pid_t process) {
    CT_EACH (one, &detached->others) {
        if (one->process != process)
            continue;
        close(one->handle);
        *one = detached->others.items[--detached->others.count];
        return true;
    }
    return false;
}

void ct_detached_remove(ct_detached_processes *detached, ct_session *session, pid_t process) {
    detached->has_child &= process != session->child;
    forget(detached, process);
    count_running(detached, session, detached->running - (detached->running > 0));
}

static void take_end(ct_detached_processes *detached, ct_session *session, pid_t process,
                     int status) {
    if (forget(detached, process))
        ct_session_process_ended(session, process, status);
}

static bool read_argument(const ct_stop *stop, unsigned index, void *value, size_t size) {
    uintptr_t address = ct_registers_argument(&stop->registers, index);
    return ct_memory_read(stop->thread->id, address, value, size) == size;
}

void ct_detached_on_stop(ct_detached_processes *detached, const ct_stop *stop) {
    if (detached->others.count == 0 || stop->kind == CT_STOP_SYSCALL_ENTRY)
        return;
    long call = ct_registers_syscall_number(&stop->registers, stop->thread->id);
    call = ct_registers_show_interruption(&stop->registers, stop->thread->id) ? -1 : call;
    pid_t result = (pid_t)ct_registers_result(&stop->registers);
    int status = 0;
    if (call == SYS_wait4 && result > 0 && read_argument(stop, 1, &status, sizeof status) &&
        (WIFEXITED(status) || WIFSIGNALED(status)))
        take_end(detached, stop->session, result, status);
    siginfo_t news[2] = {stop->signal, {0}};
    if (call == SYS_waitid && result == 0)
        read_argument(stop, 2, &news[1], sizeof news[1]);
    for (const siginfo_t *info = news; info < news + CT_COUNT(news); info++) {
        bool is_killed = info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED;
        if (info->si_signo == SIGCHLD && (is_killed || info->si_code == CLD_EXITED))
            take_end(detached, stop->session, info->si_pid,
                     is_killed ? info->si_status : W_EXITCODE(info->si_status, 0));
    }
}

int64_t ct_detached_poll(ct_detached_processes *detached, ct_session *session, int64_t now) {
    unsigned before = detached->running;
    detached->has_child = detached->has_child && ct_subreaper_poll(session);
    unsigned running = detached->has_child;
    for (size_t i = detached->others.count; i-- > 0;) {
        pid_t process = detached->others.items[i].process;
        int status = 0;
        if (!has_ended(&detached->others.items[i], AT_ONCE))
            running++;
        else if (!ct_threads_find(&session->threads, process) &&
                 waitpid(process, &status, WNOHANG) == process)
            take_end(detached, session, process, status);
    }
    count_running(detached, session, running);
    if (running != before)
        return now;
    return running ? now + BETWEEN_LOOKS : CT_NEVER;
}

void ct_detached_close(ct_detached_processes *detached, const ct_session *session) {
    if (detached->has_child && !session->subreaper) {
        kill(-session->child, SIGKILL);
        kill(session->child, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(session->child, NULL, 0));
    }
    CT_EACH (one, &detached->others) {
        if (syscall(SYS_pidfd_send_signal, one->handle, SIGKILL, NULL, 0) == 0)
            has_ended(one, FOR_EVER);
        close(one->handle);
    }
    free(detached->others.items);
}
