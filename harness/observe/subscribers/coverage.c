/* The thread that is about to end the child is sent off to write the counters, and then put back.
 * If writing faults or hangs, as it may on a damaged heap, it is put back all the same: coverage
 * never changes a verdict. */
#include "observe/subscribers/subscribers.h"

#include "inspect/sanitizers/runtimes.h"
#include "observe/tracer/control.h"
#include "observe/tracer/detour.h"

#include <sys/syscall.h>

#define TIME_TO_SAVE (3 * CT_SECOND)

/* A bare _exit is looked for in handlers, and among this many stops; more would slow the body. */
enum { STOP_LIMIT = 10000 };

typedef struct {
    unsigned stops;
    bool is_saved;
} saver;

static bool kills_by_default(int signo) {
    static const int harmless[] = {SIGCHLD, SIGCONT, SIGURG,  SIGWINCH,
                                   SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU};
    for (size_t i = 0; i < CT_COUNT(harmless); i++)
        if (harmless[i] == signo)
            return false;
    return true;
}

static bool would_lose_counters(const ct_stop *stop) {
    const ct_mailbox *mailbox = stop->session->mailbox;
    int signo = stop->thread->signal_due;
    if (stop->kind == CT_STOP_SYSCALL_ENTRY && stop->call.number == SYS_exit_group)
        return !mailbox->returned && !mailbox->escaped &&
               (!mailbox->exited || mailbox->sanitizer_died);
    return signo && kills_by_default(signo) && ct_stop_signal_is_fatal(stop, signo);
}

static bool has_counters(const saver *state, const ct_session *session, const ct_thread *thread) {
    return !state->is_saved && !session->has_execed && thread->process == session->child;
}

static void before_resume(const ct_subscriber *self, ct_stop *stop) {
    saver *state = self->state;
    const ct_session *session = stop->session;
    uintptr_t stack_top = session->mailbox->coverage_stack_top;
    state->stops += state->stops < STOP_LIMIT;
    if (session->over || !stack_top || !has_counters(state, session, stop->thread) ||
        !would_lose_counters(stop))
        return;
    state->is_saved = true;
    ct_call_function(stop, (uintptr_t)session->runtimes->dump_coverage, stack_top,
                     (const uint64_t[6]){0}, ct_now() + TIME_TO_SAVE, &(uintptr_t){0});
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    const saver *state = self->state;
    return has_counters(state, session, thread) &&
           (state->stops < STOP_LIMIT || thread->handlers.count);
}

ct_subscriber ct_coverage_saver(void) {
    return (ct_subscriber){.state_size = sizeof(saver),
                           .before_resume = before_resume,
                           .wants_syscalls = wants_syscalls};
}
