/* The tracer's one wait loop, its timeout, and the reaping that follows. */
#include "observe/tracer/tracer.h"

#include "observe/faults/faults.h"
#include "observe/futex.h"
#include "observe/tracer/control.h"
#include "observe/tracer/ptrace_support.h"

#include <errno.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>

/* This thread's tracees, wherever they are in the tree, and none of the host's own children. */
#define OWN_TRACEES ((int)(__WCLONE | __WNOTHREAD))
#define STUCK_THREAD_WAIT (250 * CT_MILLISECOND)
#define STRAGGLER_WAIT (100 * CT_MILLISECOND)

enum { STUCK_THREAD_LIMIT = 6, STOPS_BETWEEN_POLLS = 64, STOPS_BETWEEN_TURNS = 8 };

/* Stops a few threads, those in a handler first, to show where they are. */
static void note_stuck_threads(ct_session *session) {
    ct_thread *chosen[STUCK_THREAD_LIMIT];
    size_t count = 0;
    for (int in_handler = 1; in_handler >= 0; in_handler--)
        CT_EACH_THREAD (thread, &session->threads)
            if (count < CT_COUNT(chosen) && (thread->handlers.count > 0) == in_handler &&
                ct_ptrace_interrupt(thread->id))
                chosen[count++] = thread;
    int64_t until = ct_now() + STUCK_THREAD_WAIT;
    for (size_t i = 0; i < count; i++) {
        ct_stop_kind kind = CT_STOP_RESTING;
        ct_stop stop;
        if ((chosen[i]->is_held || ct_thread_await(session, chosen[i], until, &kind)) &&
            ct_stop_open(&stop, session, chosen[i], CT_STOP_RESTING))
            ct_faults_stuck(&stop);
    }
}

/* A thread that is stopped, with no word of it waiting for us: the host's waitpid(-1) took that. */
static bool has_lost_a_stop(const ct_session *session) {
    bool is_stopped = false;
    ct_registers registers;
    CT_EACH_THREAD (thread, &session->threads)
        is_stopped |= !thread->is_held && ct_ptrace_get_registers(thread->id, &registers);
    siginfo_t news = {0};
    waitid(P_ALL, 0, &news, WEXITED | WNOHANG | WNOWAIT | OWN_TRACEES);
    return is_stopped && !news.si_pid;
}

static void time_out(ct_session *session) {
    if (!__libc_single_threaded && has_lost_a_stop(session)) {
        ct_lose_to_competing_wait(session);
        return;
    }
    int limit = session->timeout_ms;
    note_stuck_threads(session);
    ct_session_end(session, (ct_end){CT_END_TIMEOUT, limit});
}

/* waitpid(-1) looks at the threads in one order. On a single core, one that stops again at once
 * would keep all after it waiting, so now and then each has a turn of its own. */
static pid_t take_stop(const ct_session *session, unsigned stops, int *status) {
    if (session->threads.count > 1 && stops % STOPS_BETWEEN_TURNS == 0) {
        size_t turn = stops / STOPS_BETWEEN_TURNS % session->threads.count;
        CT_EACH_THREAD (thread, &session->threads)
            if (turn-- == 0 && waitpid(thread->id, status, WNOHANG | OWN_TRACEES) > 0)
                return thread->id;
    }
    return waitpid(-1, status, WNOHANG | OWN_TRACEES);
}

static void follow(ct_session *session) {
    ct_waiter_expect_more(&session->waiter);
    for (unsigned stops = 0; !session->over;) {
        int status = 0;
        pid_t id = take_stop(session, stops, &status);
        if (id == 0 && ct_waiter_spin(&session->waiter))
            continue;
        session->has_tracees = id >= 0;
        if (id > 0) {
            ct_tracer_dispatch(session, id, status);
            ct_waiter_expect_more(&session->waiter);
        } else if (id < 0 && !session->untraced && !session->plan->whole_tree) {
            ct_lose_to_competing_wait(session);
        }
        /* A busy child must not keep us from its output, or from the clock. */
        if ((id <= 0 || ++stops % STOPS_BETWEEN_POLLS == 0) &&
            !ct_session_pass_time(session, id > 0))
            time_out(session);
    }
}

/* A killed thread stops once more on its way out, and another thread of the host may be the one to
 * hear of that, or of its end. */
static void see_off_killed_threads(ct_session *session) {
    for (ct_thread *thread = TAILQ_FIRST(&session->threads.list), *next; thread; thread = next) {
        next = TAILQ_NEXT(thread, neighbours);
        if (!ct_ptrace_resume(thread->id, CT_RUN_FREELY, 0) &&
            tgkill(thread->process, thread->id, 0) != 0)
            ct_threads_remove(&session->threads, thread);
    }
}

/* A process that was being forked just now is not in the table yet, so wait until the kernel says
 * that no tracee is left. A host's own clone children look the same, hence the time limit. */
static void kill_and_reap(ct_session *session) {
    CT_EACH_THREAD (thread, &session->threads) {
        kill(thread->process, SIGKILL);
        /* One that is stopped on its way out is past being killed. */
        ct_ptrace_resume(thread->id, CT_RUN_FREELY, 0);
    }
    const int64_t patience = session->plan->is_copy ? 0 : STRAGGLER_WAIT;
    int64_t until = ct_now() + patience;
    for (;;) {
        int status = 0;
        bool may_block = session->threads.count && __libc_single_threaded;
        pid_t id = waitpid(-1, &status, OWN_TRACEES | (may_block ? 0 : WNOHANG));
        if ((id < 0 && errno != EINTR) || (id == 0 && !session->threads.count && ct_now() >= until))
            return;
        if (id == 0) {
            see_off_killed_threads(session);
            struct timespec nap = ct_timespec(50 * CT_MICROSECOND);
            nanosleep(&nap, NULL);
        } else if (id > 0 && !WIFSTOPPED(status)) {
            ct_threads_remove(&session->threads, ct_threads_find(&session->threads, id));
        } else if (id > 0) {
            kill(id, SIGKILL);
            ct_ptrace_resume(id, CT_RUN_FREELY, 0);
            until = ct_now() + patience;
        }
    }
}

void ct_tracer_run(ct_session *session) {
    ct_thread *first = ct_threads_add(&session->threads, session->child, session->child);
    if (first) {
        first->exit_stop = session->plan->stop_at_exit ? CT_EXIT_STOP_ON : CT_EXIT_STOP_OFF;
        CT_NOTIFY(session, on_start, session);
        if (ct_thread_wants_syscalls(session, first))
            ct_ptrace_interrupt(first->id);
        ct_futex_set(&session->mailbox->gate, CT_GATE_TRACED);
    } else {
        kill(session->child, SIGKILL);
        ct_session_fail(session, "cannot follow the child", ENOMEM);
    }
    follow(session);
    kill_and_reap(session);
}
