#include "observe/launch/subreaper.h"

#include "base/clock.h"
#include "inspect/sanitizers/lineage.h"
#include "observe/futex.h"
#include "observe/launch/inherited_leaks.h"
#include "observe/tracer/ptrace_support.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static bool is_own_child(int processes, const char *process) {
    char path[NAME_MAX + 16];
    char stat[256] = "";
    (void)snprintf(path, sizeof path, "%s/stat", process);
    int file = openat(processes, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t size = read(file, stat, sizeof stat - 1);
    close(file);
    /* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
    const char *name_end = size > 0 ? strrchr(stat, ')') : NULL;
    return name_end && strlen(name_end) > 4 && strtol(name_end + 4, NULL, 10) == getpid();
}

/* Returns whether it found any. Not every kernel lists a process's children. It allocates nothing:
 * another thread of the host may have held a sanitizer's heap lock at the fork. */
static bool kill_own_children(void) {
    bool found = false;
    int processes = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    _Alignas(struct dirent64) char entries[4096] = "";
    for (ssize_t size; (size = getdents64(processes, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
            if (process > 0 && is_own_child(processes, entry->d_name))
                found |= kill(process, SIGKILL) == 0;
            at += entry->d_reclen;
        }
    }
    close(processes);
    return found;
}

/* Each one that dies hands its own children to the subreaper. */
static void kill_descendants(void) {
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG | __WALL)) >= 0;)
        if (reaped == 0 && (!kill_own_children() || waitpid(-1, NULL, __WALL) < 0))
            return;
}

/* Like waitpid, but it looks at the child first, while that is still there. */
static pid_t reap(ct_subreaper_news *news, pid_t child, int *status) {
    siginfo_t ended = {0};
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0 || !ended.si_pid)
        return 0;
    if (ct_may_have_run_a_program(ended.si_pid))
        *(ended.si_pid == child ? &news->ran_others : &news->orphan_ran_a_program) = CT_MARK_SET;
    return waitpid(ended.si_pid, status, __WALL);
}

static _Noreturn void keep(ct_subreaper_news *news, pid_t child, pid_t parent) {
    const uint64_t awaited = UINT64_C(1) << (SIGCHLD - 1) | UINT64_C(1) << (SIGTERM - 1);
    bool child_is_alive = child > 0;
    for (bool dismissed = getppid() != parent; !dismissed;) {
        siginfo_t info = {0};
        long signo = syscall(SYS_rt_sigtimedwait, &awaited, &info, NULL, sizeof awaited);
        dismissed = signo == SIGTERM && (info.si_pid == parent || getppid() != parent);
        int status = 0;
        for (pid_t reaped; (reaped = reap(news, child, &status)) > 0;) {
            if (reaped == child) {
                child_is_alive = false;
                news->status = status;
                news->ended = CT_MARK_SET;
            }
        }
    }
    /* One that is still running is about to be killed unseen. */
    if (waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 &&
        !child_is_alive)
        news->orphan_ran_a_program = CT_MARK_SET;
    if (child_is_alive)
        kill(child, SIGKILL);
    kill_descendants();
    ct_inherited_leaks_answer(news);
    kill_descendants();
    for (;;)
        syscall(SYS_exit_group, 0);
}

static pid_t fork_with_free_heap(void) {
    return ct_heap_was_locked_at_fork() ? (errno = EDEADLK, -1) : fork();
}

void ct_become_subreaper(ct_subreaper_news *news, pid_t *parent, pid_t (*fork_child)(void)) {
    sigset_t all;
    sigset_t hosts_mask;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &hosts_mask);
    struct sigaction hosts_action;
    const struct sigaction default_action = {.sa_handler = SIG_DFL};
    sigaction(SIGCHLD, &default_action, &hosts_action);
    /* A signal to the host's whole group must leave the subreaper to clean up. */
    setpgid(0, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    pid_t subreaper = getpid();
    pid_t child = fork_child();
    if (child != 0) {
        ct_futex_set(&news->child, child > 0 ? child : -errno);
        keep(news, child, *parent);
    }
    *parent = subreaper;
    sigaction(SIGCHLD, &hosts_action, NULL);
    sigprocmask(SIG_SETMASK, &hosts_mask, NULL);
}

static bool subreaper_is_gone(ct_session *session) {
    if (session->subreaper && waitpid(session->subreaper, NULL, WNOHANG) != 0)
        session->subreaper = 0;
    return !session->subreaper;
}

static pid_t fork_once(ct_session *session, pid_t *parent) {
    ct_subreaper_news *news = &session->mailbox->subreaper;
    pid_t subreaper = fork();
    if (subreaper == 0)
        ct_become_subreaper(news, parent, fork_with_free_heap);
    if (subreaper <= 0)
        return subreaper;
    session->subreaper = subreaper;
    const struct timespec spell = ct_timespec(10 * CT_MILLISECOND);
    while (!news->child && !subreaper_is_gone(session))
        syscall(SYS_futex, &news->child, FUTEX_WAIT, 0, &spell, NULL, 0);
    int child = news->child;
    errno = child < 0 ? -child : ECHILD;
    return child > 0 ? child : -1;
}

pid_t ct_subreaper_fork(ct_session *session, pid_t *parent) {
    enum { TRIES = 1000 };
    pid_t child = fork_once(session, parent);
    for (int i = 1; child < 0 && errno == EDEADLK && i < TRIES; i++) {
        ct_subreaper_dismiss(session);
        session->mailbox->subreaper.child = 0;
        child = fork_once(session, parent);
    }
    return child;
}

static bool poll_own_child(ct_session *session) {
    int status = 0;
    pid_t ended = waitpid(session->child, &status, WNOHANG);
    if (ended < 0)
        ct_lose_to_competing_wait(session);
    else if (ended > 0)
        ct_session_process_ended(session, ended, status);
    return ended == 0;
}

bool ct_subreaper_poll(ct_session *session) {
    if (!session->subreaper)
        return poll_own_child(session);
    const ct_subreaper_news *news = &session->mailbox->subreaper;
    if (news->ended == CT_MARK_SET)
        ct_session_process_ended(session, session->child, news->status);
    else if (subreaper_is_gone(session))
        ct_session_lose_status(session);
    else
        return true;
    return false;
}

void ct_subreaper_dismiss(ct_session *session) {
    if (subreaper_is_gone(session))
        return;
    ct_inherited_leaks_ask(session);
    /* In this order, or it could cancel the stop with which the subreaper's leak check begins. */
    kill(session->subreaper, SIGCONT);
    kill(session->subreaper, SIGTERM);
    TEMP_FAILURE_RETRY(waitpid(session->subreaper, NULL, 0));
    session->subreaper = 0;
}
