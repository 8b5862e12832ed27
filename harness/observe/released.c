#include "observe/released.h"

#include "inspect/memory.h"
#include "observe/session.h"
#include "observe/task.h"
#include "observe/tracee.h"

#include <errno.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { AT_ONCE = 0, FOR_EVER = -1 };

void ct_released_follow_parent(ct_session *session, pid_t process) {
    pid_t parent = ct_task_read(process).parent;
    CT_EACH (thread, &session->threads) {
        if (thread->process != parent)
            continue;
        thread->syscall_stops = CT_EVERY_SYSCALL;
        ct_tracee_interrupt(thread->id);
    }
}

void ct_released_add(ct_session *session, pid_t process) {
    int handle = (int)syscall(SYS_pidfd_open, process, 0);
    ct_released_process *slot = handle >= 0 ? CT_PUSH(&session->program.released) : NULL;
    if (slot) {
        *slot = (ct_released_process){process, handle};
        return;
    }
    ct_session_fail(session, "cannot follow a process through its leak check", errno);
    kill(process, SIGKILL);
    if (handle >= 0)
        close(handle);
}

static bool has_ended(const ct_released_process *one, int timeout_ms) {
    struct pollfd watched = {.fd = one->handle, .events = POLLIN};
    return TEMP_FAILURE_RETRY(poll(&watched, 1, timeout_ms)) > 0;
}

/* The last one takes its place. */
static void forget(ct_released *released, ct_released_process *one) {
    close(one->handle);
    *one = released->items[--released->count];
}

static void take_end(ct_session *session, pid_t process, int status) {
    CT_EACH (one, &session->program.released) {
        if (one->process != process)
            continue;
        forget(&session->program.released, one);
        ct_program_on_end(session, process, status);
        return;
    }
}

void ct_released_on_signal(ct_session *session, const siginfo_t *info) {
    bool is_killed = info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED;
    if (info->si_signo == SIGCHLD && (is_killed || info->si_code == CLD_EXITED))
        take_end(session, info->si_pid,
                 is_killed ? info->si_status : W_EXITCODE(info->si_status, 0));
}

static bool read_argument(const ct_stop *stop, unsigned index, void *value, size_t size) {
    uintptr_t address = ct_registers_argument(&stop->registers, index);
    return ct_memory_read(stop->thread, address, value, size) == size;
}

void ct_released_on_stop(const ct_stop *stop) {
    if (stop->session->program.released.count == 0)
        return;
    long call = ct_registers_syscall_number(&stop->registers);
    pid_t result = (pid_t)ct_registers_result(&stop->registers);
    int status = 0;
    siginfo_t info;
    if (call == SYS_wait4 && result > 0 && read_argument(stop, 1, &status, sizeof status) &&
        (WIFEXITED(status) || WIFSIGNALED(status)))
        take_end(stop->session, result, status);
    else if (call == SYS_waitid && result == 0 && read_argument(stop, 2, &info, sizeof info))
        ct_released_on_signal(stop->session, &info);
}

bool ct_released_poll(ct_session *session) {
    ct_released *released = &session->program.released;
    bool any_running = false;
    for (size_t i = released->count; i-- > 0;) {
        pid_t process = released->items[i].process;
        int status = 0;
        if (!has_ended(&released->items[i], AT_ONCE)) {
            any_running = true;
        } else if (!ct_threads_find(&session->threads, process) &&
                   waitpid(process, &status, WNOHANG) == process) {
            take_end(session, process, status);
        }
    }
    return any_running;
}

void ct_released_close(ct_released *released) {
    CT_EACH (one, released) {
        if (syscall(SYS_pidfd_send_signal, one->handle, SIGKILL, NULL, 0) == 0)
            has_ended(one, FOR_EVER);
        close(one->handle);
    }
    free(released->items);
}
