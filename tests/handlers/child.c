#include "child.h"

#include <stdio.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "testing.h"

enum { EXIT_REQUIREMENT_FAILED = 70, EXIT_SKIPPED = 77 };
enum { DEADLINE_SECONDS = 60 };

void ct_child_fail(const char *text, const char *file, int line) {
    dprintf(STDERR_FILENO, "%s:%d: in the child, this is false: %s\n", file, line, text);
    _exit(EXIT_REQUIREMENT_FAILED);
}

void ct_child_skip(void) {
    _exit(EXIT_SKIPPED);
}

void ct_set_handler(int signo, void (*handler)(int, siginfo_t *, void *), int flags,
                    struct sigaction *displaced) {
    const struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    CT_REQUIRE(sigaction(signo, &action, displaced) == 0);
}

struct sigaction ct_current_action(int signo) {
    struct sigaction action = {0};
    CT_REQUIRE(sigaction(signo, NULL, &action) == 0);
    return action;
}

bool ct_claim_nothing(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
    return false;
}

static void reset_signals(void) {
    const struct sigaction by_default = {.sa_handler = SIG_DFL};
    for (int signo = 1; signo < NSIG; signo++)
        sigaction(signo, &by_default, NULL);
    pthread_sigmask(SIG_SETMASK, &by_default.sa_mask, NULL);
}

/* SIGKILL, because a handler that hangs may have every other signal blocked. */
static void set_deadline(void) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    const struct itimerspec deadline = {.it_value.tv_sec = DEADLINE_SECONDS};
    timer_t timer = NULL;
    CT_REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CT_REQUIRE(timer_settime(timer, 0, &deadline, NULL) == 0);
}

static _Noreturn void be_child(void (*body)(void), bool traced) {
    if (traced && ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        ct_child_skip();
    CT_REQUIRE(prctl(PR_SET_DUMPABLE, 0) == 0);
    CT_REQUIRE(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0);
    /* The test's own group may be orphaned, and SIGTSTP does nothing in such a group. */
    CT_REQUIRE(setpgid(0, 0) == 0);
    reset_signals();
    set_deadline();
    body();
    _exit(0);
}

/* Only a stop of the whole process has no siginfo. */
static void note_stop_and_resume(pid_t child, ct_child_end *end) {
    long signo = WSTOPSIG(end->status);
    if (ptrace(PTRACE_GETSIGINFO, child, NULL, &end->last) != 0) {
        end->stopped_by = (int)signo;
        signo = 0;
    }
    ptrace(PTRACE_CONT, child, NULL, signo);
}

static ct_child_end run(void (*body)(void), bool traced) {
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        be_child(body, traced);
    ct_child_end end = {0};
    for (;;) {
        assert_int_equal(waitpid(child, &end.status, 0), child);
        if (!WIFSTOPPED(end.status))
            break;
        note_stop_and_resume(child, &end);
    }
    if (end.status == W_EXITCODE(EXIT_SKIPPED, 0))
        skip();
    assert_int_not_equal(end.status, W_EXITCODE(EXIT_REQUIREMENT_FAILED, 0));
    return end;
}

ct_child_end ct_child_run(void (*body)(void)) {
    return run(body, false);
}

ct_child_end ct_child_trace(void (*body)(void)) {
    return run(body, true);
}

void ct_assert_child_returns(void (*body)(void)) {
    assert_int_equal(ct_child_run(body).status, 0);
}

void ct_assert_killed_by(ct_child_end end, int signo) {
    assert_int_equal(end.status, W_EXITCODE(0, signo));
}
