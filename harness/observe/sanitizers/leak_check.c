#include "observe/sanitizers/sanitizers.h"

#include "inspect/task.h"
#include "observe/faults/faults.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"
#include "observe/tracer/detached_processes.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* A runtime with a leak checker reserves terabytes for its heap, this early in a program. */
enum { STARTUP_STOPS = 1000 };
#define HEAP_RESERVATION (UINT64_C(1) << 40)

typedef struct {
    unsigned startup_stops;
    bool is_followed;
    enum { STAYS, LEAVES, LEAVES_LAST } departure;
} traveller;

static traveller *traveller_of(const ct_subscriber *self, const ct_thread *thread) {
    return ct_thread_state_of(self, thread);
}

static void follow_process(const ct_subscriber *self, const ct_stop *stop, pid_t process) {
    stop->session->seen->startup_mattered = true;
    CT_EACH_THREAD (thread, &stop->session->threads) {
        if (thread->process != process)
            continue;
        traveller_of(self, thread)->is_followed = true;
        if (process != stop->thread->process)
            ct_ptrace_interrupt(thread->id);
    }
}

static bool reserves_sanitizer_heap(const ct_syscall *call) {
    const uint64_t flags = MAP_FIXED | MAP_NORESERVE;
    return call->number == SYS_mmap && call->arguments[1] >= HEAP_RESERVATION &&
           (call->arguments[3] & flags) == flags;
}

static void begin_leaving(const ct_subscriber *self, const ct_stop *stop) {
    const ct_thread *starter = stop->thread;
    ct_breakpoints_lift(stop);
    /* Its parent learns how it ends, by a SIGCHLD that may be blocked or merged, or by a wait. */
    if (stop->session->plan->whole_tree)
        follow_process(self, stop, ct_task_read(starter->process).parent);
    CT_EACH_THREAD (thread, &stop->session->threads) {
        /* A leader that has exited alone will never stop again. */
        if (thread->process == starter->process &&
            (thread == starter ||
             (ct_task_read(thread->id).state != 'Z' && ct_ptrace_interrupt(thread->id))))
            traveller_of(self, thread)->departure = thread == starter ? LEAVES_LAST : LEAVES;
    }
}

/* The tracer will not see the exit itself. */
static void on_bell(const ct_subscriber *self, ct_stop *stop) {
    const ct_mailbox *mailbox = stop->session->mailbox;
    if (stop->thread->process == stop->session->child && mailbox->exited == CT_MARK_SET)
        ct_faults_exiting(stop, mailbox->exit_status);
    follow_process(self, stop, stop->thread->process);
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    const ct_thread *thread = stop->thread;
    traveller *state = traveller_of(self, thread);
    const ct_thread *leader =
        stop->is_first ? ct_threads_find(&stop->session->threads, thread->process) : NULL;
    if (leader) {
        *state = *traveller_of(self, leader);
        state->departure = state->departure == STAYS ? STAYS : LEAVES;
    }
    ct_detached_on_stop(self->state, stop);
    state->startup_stops -= state->startup_stops > 0;
    if (stop->kind == CT_STOP_EXEC)
        *state =
            (traveller){.startup_stops = stop->session->plan->ignores_startup ? 0 : STARTUP_STOPS};
    else if (ct_stop_is_bell(stop, CT_BELL_LEAK_CHECK))
        on_bell(self, stop);
    else if (stop->kind == CT_STOP_SYSCALL_ENTRY && reserves_sanitizer_heap(&stop->call))
        follow_process(self, stop, thread->process);
    else if (stop->kind == CT_STOP_SYSCALL_ENTRY && stop->call.number == SYS_clone &&
             (stop->call.arguments[0] & CLONE_UNTRACED) && state->is_followed)
        begin_leaving(self, stop);
    if (state->departure != STAYS)
        ct_faults_notice_jumps(stop, stop->session->plan->judges_recoveries);
}

static void before_resume(const ct_subscriber *self, ct_stop *stop) {
    ct_thread *thread = stop->thread;
    const traveller *state = traveller_of(self, thread);
    if (state->departure == LEAVES)
        thread->is_detached = ct_thread_let_go(thread);
    thread->is_held |= state->departure == LEAVES_LAST;
}

static bool others_are_leaving(const ct_subscriber *self, ct_session *session, pid_t process) {
    CT_EACH_THREAD (thread, &session->threads)
        if (thread->process == process && traveller_of(self, thread)->departure == LEAVES)
            return true;
    return false;
}

/* The thread that began it goes on once the others have left or ended. */
static int64_t on_tick(const ct_subscriber *self, ct_session *session, int64_t now) {
    for (ct_thread *thread = TAILQ_FIRST(&session->threads.list), *next; thread; thread = next) {
        next = TAILQ_NEXT(thread, neighbours);
        if (traveller_of(self, thread)->departure != LEAVES_LAST ||
            others_are_leaving(self, session, thread->process) || !ct_ptrace_detach(thread->id, 0))
            continue;
        ct_detached_add(self->state, session, thread->process);
        ct_threads_remove(&session->threads, thread);
    }
    return ct_detached_poll(self->state, session, now);
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    (void)session;
    return traveller_of(self, thread)->is_followed || traveller_of(self, thread)->startup_stops;
}

static void on_close(const ct_subscriber *self, ct_session *session) {
    ct_detached_close(self->state, session);
}

ct_subscriber ct_leak_check_detacher(void) {
    return (ct_subscriber){.state_size = sizeof(ct_detached_processes),
                           .thread_state_size = sizeof(traveller),
                           .on_stop = on_stop,
                           .before_resume = before_resume,
                           .wants_syscalls = wants_syscalls,
                           .on_tick = on_tick,
                           .on_close = on_close};
}
