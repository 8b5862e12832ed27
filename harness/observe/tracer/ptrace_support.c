#include "observe/tracer/ptrace_support.h"

#include "base/memory.h"
#include "base/text.h"
#include "inspect/sanitizers/runtimes.h"
#include "inspect/task.h"
#include "observe/child/kernel.h"
#include "observe/tracer/ptrace.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum { UNKNOWN, KILLS, ANSWERS } filter_effect;

/* A seccomp filter may answer by killing the caller, so let a child be the first to ask. */
static filter_effect probe(void (*ask)(void)) {
    pid_t prober = ct_fork_helper();
    if (prober == 0) {
        const uint64_t all = ~UINT64_C(0);
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all);
        syscall(SYS_prctl, PR_SET_DUMPABLE, 0);
        ask();
        syscall(SYS_exit_group, 0);
    }
    int status = 0;
    if (prober < 0 || TEMP_FAILURE_RETRY(waitpid(prober, &status, (int)__WCLONE)) != prober)
        return UNKNOWN;
    return WIFSIGNALED(status) ? KILLS : ANSWERS;
}

static void ask_to_trace(void) {
    ct_ptrace_seize(-1, false);
}

static void ask_to_read(void) {
    syscall(SYS_process_vm_readv, -1, NULL, 0, NULL, 0, 0);
}

static void ask_to_pin(void) {
    syscall(SYS_sched_getaffinity, -1, 0, NULL);
    syscall(SYS_sched_setaffinity, -1, 0, NULL);
}

/* Filters belong to a thread, and are only ever added, so their number dates the answer. */
static bool ptrace_kills(void) {
    static _Thread_local filter_effect known;
    static _Thread_local uint64_t known_filters;
    if (prctl(PR_GET_SECCOMP) <= 0)
        return false;
    uint64_t filters = ct_task_status(gettid(), "Seccomp_filters", 10);
    if (known == UNKNOWN || filters != known_filters) {
        known_filters = filters;
        known = probe(ask_to_trace);
        if (probe(ask_to_read) != ANSWERS)
            ct_memory_use_only_proc();
        if (probe(ask_to_pin) != ANSWERS)
            ct_never_pin();
    }
    return known != ANSWERS;
}

const char *ct_obstacle_to_tracing(void) {
    if (ct_linked_runtimes()->under_valgrind)
        return "under valgrind, ptrace sees valgrind and not the program";
    return ptrace_kills() ? "a seccomp filter forbids ptrace" : NULL;
}

static bool has_competing_wait;

void ct_lose_to_competing_wait(ct_session *session) {
    ct_session_lose_status(session);
    has_competing_wait = true;
}

/* Any thread's waitpid(-1) takes a tracee's stops, and SIGCHLD is blocked only on this one. */
const char *ct_hazard_to_tracing(void) {
    if (has_competing_wait)
        return "something in the host waits for any child, and has taken a traced one's status";
    struct sigaction action;
    if (__libc_single_threaded || sigaction(SIGCHLD, NULL, &action) != 0 ||
        action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN ||
        ct_task_status(gettid(), "Threads", 10) == 1)
        return NULL;
    return "the host's SIGCHLD handler could take the child's stops on another thread (if it never "
           "waits for any child but its own, set CRASHTEST_OBSERVER=tracer)";
}

const char *ct_explain_refusal(int error) {
    if (error == ENOSYS)
        return "ptrace is not implemented here, as under qemu-user or a seccomp filter";
    if (prctl(PR_GET_DUMPABLE) != 1)
        return "ptrace is refused here: the host is not dumpable, as after a change of user";
    return "ptrace is refused here: by strace -f or a debugger that follows forks, a seccomp "
           "filter, or kernel.yama.ptrace_scope above 1";
}
