#include "observe/coverage.h"

#include "base/clock.h"
#include "inspect/sanitizers/runtimes.h"
#include "observe/child/child.h"
#include "observe/session.h"
#include "observe/tracee.h"

#include <errno.h>
#include <sys/mman.h>

#define TIME_TO_SAVE (3 * CT_SECOND)
enum { STACK_SIZE = 1024 * 1024 };

int ct_coverage_open(ct_coverage *coverage) {
    if (!ct_linked_runtimes()->dump_coverage)
        return 0;
    void *stack =
        mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED)
        return errno;
    coverage->stack = stack;
    return 0;
}

void ct_coverage_close(ct_coverage *coverage) {
    if (coverage->stack)
        munmap(coverage->stack, STACK_SIZE);
}

static bool kills_by_default(int signo) {
    static const int harmless[] = {SIGCHLD, SIGCONT, SIGURG,  SIGWINCH,
                                   SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU};
    for (size_t i = 0; i < CT_COUNT(harmless); i++)
        if (harmless[i] == signo)
            return false;
    return true;
}

static bool would_be_lost(const ct_stop *stop, const siginfo_t *signal) {
    const ct_session *session = stop->session;
    const ct_mailbox *mailbox = session->mailbox;
    if (!session->coverage.stack || session->coverage.is_saved || session->over ||
        session->has_execed || stop->process != session->child)
        return false;
    if (!signal)
        return !mailbox->returned && !mailbox->escaped &&
               (!mailbox->exited || mailbox->sanitizer_died);
    return kills_by_default(signal->si_signo) && ct_stop_signal_is_fatal(stop, signal->si_signo);
}

bool ct_coverage_divert(ct_stop *stop, const siginfo_t *signal) {
    if (!would_be_lost(stop, signal))
        return false;
    ct_session *session = stop->session;
    ct_coverage *coverage = &session->coverage;
    coverage->is_saved = true;
    coverage->thread = stop->thread;
    coverage->registers = stop->registers;
    coverage->signal = signal ? *signal : (siginfo_t){0};
    coverage->time_left = session->deadline - ct_now();
    session->deadline = ct_now() + TIME_TO_SAVE;
    ct_tracee_get_mask(stop->thread, &coverage->mask);
    ct_tracee_set_mask(stop->thread, ~UINT64_C(0));
    ct_registers away = stop->registers;
    ct_registers_begin_call(&away, (uintptr_t)ct_child_save_coverage_for_tracer,
                            (uintptr_t)coverage->stack + STACK_SIZE);
    ct_stop_set_registers(stop, &away);
    return true;
}

int ct_coverage_put_back(ct_stop *stop) {
    ct_session *session = stop->session;
    ct_coverage *coverage = &session->coverage;
    coverage->thread = 0;
    session->deadline =
        ct_now() + (coverage->time_left > CT_SECOND ? coverage->time_left : CT_SECOND);
    if (coverage->signal.si_signo)
        ct_tracee_set_signal(stop->thread, &coverage->signal);
    else
        ct_registers_repeat_syscall(&coverage->registers);
    ct_stop_set_registers(stop, &coverage->registers);
    ct_tracee_set_mask(stop->thread, coverage->mask);
    return coverage->signal.si_signo;
}
