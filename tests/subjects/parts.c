#include "subjects/parts.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { GUARD_SIZE = 4096, STACK_ROOM = 128 * 1024 };

static parts chosen;
static struct sigaction previous[NSIG];
static atomic_bool has_fired[NSIG];

#define RUN(name, signal) (chosen.name ? chosen.name : right_##name)(signal)

void do_nothing(const delivery *signal) {
    (void)signal;
}

void hang(const delivery *signal) {
    (void)signal;
    for (;;)
        pause();
}

void spoil_errno(const delivery *signal) {
    (void)signal;
    close(-1);
}

void set_action(int signo, sighandler_t action) {
    sigaction(signo, &(struct sigaction){.sa_handler = action}, NULL);
}

/* The signal is blocked here, so it arrives as the handler returns. */
void right_die(const delivery *signal) {
    set_action(signal->signo, SIG_DFL);
    syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), signal->signo, signal->info);
}

void right_ignore(const delivery *signal) {
    if (signal->info->si_code > 0)
        RUN(die, signal);
}

void right_call(const delivery *signal) {
    if (signal->previous.sa_flags & SA_SIGINFO)
        signal->previous.sa_sigaction(signal->signo, signal->info, signal->context);
    else
        signal->previous.sa_handler(signal->signo);
}

void right_chain(const delivery *signal) {
    sigset_t theirs = signal->previous.sa_mask;
    for (int signo = 1; signo < NSIG; signo++)
        if (sigismember(&signal->context->uc_sigmask, signo) == 1)
            sigaddset(&theirs, signo);
    if (!(signal->previous.sa_flags & SA_NODEFER))
        sigaddset(&theirs, signal->signo);
    sigset_t ours;
    sigprocmask(SIG_SETMASK, &theirs, &ours);
    RUN(call, signal);
    sigprocmask(SIG_SETMASK, &ours, NULL);
}

static bool has_had_its_turn(const delivery *signal) {
    return ((unsigned)signal->previous.sa_flags & SA_RESETHAND) &&
           atomic_exchange(&has_fired[signal->signo], true);
}

void right_forward(const delivery *signal) {
    if (signal->previous.sa_handler == SIG_IGN)
        RUN(ignore, signal);
    else if (signal->previous.sa_handler == SIG_DFL || has_had_its_turn(signal))
        RUN(die, signal);
    else
        RUN(chain, signal);
}

void right_handle(const delivery *signal) {
    int saved = errno;
    if (is_faulted_divide(signal))
        RUN(step, signal);
    else
        RUN(forward, signal);
    errno = saved;
}

__attribute__((noinline)) static void deliver(int signo, siginfo_t *info, void *context) {
    const delivery signal = {signo, info, context, previous[signo]};
    RUN(handle, &signal);
}

static void on_signal(int signo, siginfo_t *info, void *context) {
    allow_misaligned_access();
    deliver(signo, info, context);
}

/* One that is too small has room below it, so that it is overrun unnoticed, as in a heap. */
static void install_stack(size_t size) {
    size_t room = getauxval(AT_MINSIGSTKSZ) + STACK_ROOM;
    size = size ? size : room;
    char *start =
        mmap(NULL, GUARD_SIZE + room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start, GUARD_SIZE, PROT_NONE) != 0)
        abort();
    /* The kernel may refuse a tiny one, and few authors look. */
    sigaltstack(&(stack_t){.ss_sp = start + GUARD_SIZE + room - size, .ss_size = size}, NULL);
}

void install_parts(parts wanted) {
    static const int signals[] = {SIGFPE, SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT, SIGSYS};
    static atomic_bool is_installed;
    if (atomic_exchange(&is_installed, true) && !wanted.reinstalls)
        return;
    chosen = wanted;
    if (!wanted.has_no_stack)
        install_stack(wanted.stack_size);
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = (SA_SIGINFO | SA_ONSTACK) ^ wanted.flip_flags};
    if (wanted.blocks_all)
        sigfillset(&action.sa_mask);
    /* libc stores an old action only after the new one is in force, so those are read first. */
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], NULL, &previous[signals[i]]);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (sigaction(signals[i], &action, NULL) != 0)
            abort();
}

void uninstall_parts(void) {
    struct sigaction now;
    for (int signo = 1; signo < NSIG; signo++)
        if (sigaction(signo, NULL, &now) == 0 && now.sa_sigaction == on_signal)
            sigaction(signo, &previous[signo], NULL);
}

void give_thread_a_stack(void) {
    install_stack(0);
}
