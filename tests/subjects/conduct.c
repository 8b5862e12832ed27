/* Subjects that neither end the process nor resume it in the right place. */
#include "subjects/parts.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

SUBJECT(hangs, .handle = hang)

static void spin(const delivery *signal) {
    (void)signal;
    for (;;) {
    }
}
SUBJECT(spins, .handle = spin)

/* Nothing can prove that this one will not end. */
static void doze(const delivery *signal) {
    (void)signal;
    for (;;)
        sleep(1);
}
SUBJECT(hangs_dozing, .handle = doze)

SUBJECT(loops, .handle = do_nothing)

static void raise_again(const delivery *signal) {
    (void)raise(signal->signo);
}
SUBJECT(raises_for_ever, .handle = raise_again)
SUBJECT(raises_within_itself, .handle = raise_again, .flip_flags = SA_NODEFER)
SUBJECT(raises_on_its_own_stack, .handle = raise_again, .flip_flags = SA_NODEFER | SA_ONSTACK)

static part *volatile next_level;

static void recurse(const delivery *signal) {
    next_level = recurse;
    next_level(signal);
    next_level = NULL; /* or it would be a tail call */
}
SUBJECT(recurses, .handle = recurse)

enum { UNMAPPED = 0x1230 };
#define NON_CANONICAL 0xdeadbeefdeadbeefUL

static void resume_at_nothing(const delivery *signal) {
    set_pc(signal, UNMAPPED);
}
SUBJECT(resumes_at_nothing, .handle = resume_at_nothing)

/* Not _exit, whose interceptor in a sanitizer needs an aligned stack. */
static void exit_at_once(void) {
    syscall(SYS_exit_group, 1);
}

/* If that ran, the process would end as if the handler had meant it to. */
static void resume_at_exit(const delivery *signal) {
    set_pc(signal, (unsigned long)exit_at_once);
}
SUBJECT(resumes_in_other_code, .handle = resume_at_exit)

static void call_nothing(const delivery *signal) {
    next_level = (part *)UNMAPPED;
    next_level(signal);
}
SUBJECT(calls_nothing, .die = call_nothing)

static void call_garbage(const delivery *signal) {
    next_level = (part *)NON_CANONICAL;
    next_level(signal);
}
SUBJECT(calls_garbage, .die = call_garbage)

/* As longjmp does with a buffer that has gone stale. */
static void leave_for_nothing(const delivery *signal) {
    static char stack[4096];
    set_action(signal->signo, SIG_DFL);
    jump_with_stack(UNMAPPED, stack + sizeof stack);
}
SUBJECT(leaves_for_nothing, .handle = leave_for_nothing)

/* Starts a daemon, says so on the descriptor in SUBJECT_FD, and hangs with it. The alarms are for
 * a test that fails to end them. */
static void hang_with_daemon(const delivery *signal) {
    const char *descriptor = getenv("SUBJECT_FD");
    bool is_daemon = fork() == 0;
    alarm(600);
    if (is_daemon &&
        (setsid() < 0 || !descriptor || write((int)strtol(descriptor, NULL, 10), "!", 1) != 1))
        _exit(1);
    hang(signal);
}
SUBJECT(hangs_with_daemon, .handle = hang_with_daemon)

/* On SIGBUS it waits at the FIFO "meeting" for a child that has got SIGABRT, and then dies. */
static void meet_and_die(const delivery *signal) {
    if (signal->signo == SIGBUS || signal->signo == SIGABRT)
        close(open("meeting", signal->signo == SIGBUS ? O_RDONLY : O_WRONLY));
    right_die(signal);
}
SUBJECT(meets_another_child, .die = meet_and_die)
