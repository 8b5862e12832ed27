#include "observe/tracer.h"

#include "base/clock.h"
#include "observe/detach.h"
#include "observe/dispatch.h"
#include "observe/futex.h"
#include "observe/handling.h"
#include "observe/keeper.h"
#include "observe/obstacle.h"
#include "observe/report_hooks.h"

#include <errno.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>

/* This thread's tracees, wherever they are in the tree, and none of the host's own children. */
#define OWN_TRACEES ((int)(__WCLONE | __WNOTHREAD))

#define STUCK_THREAD_WAIT (250 * CT_MILLISECOND)
#define STRAGGLER_WAIT (100 * CT_MILLISECOND)
enum { STUCK_THREAD_LIMIT = 6, STOPS_BETWEEN_POLLS = 64 };

/* With coverage, a bare _exit is looked for among this many stops; more would slow the body. */
enum { STOPS_FOR_COVERAGE = 10000 };

static void note_stuck(ct_session *session, ct_thread *thread) {
    ct_stop stop;
    if (ct_stop_open(&stop, session, thread))
        ct_handling_stuck(&stop, thread);
}

/* Stops a few threads, those in a handler first, to show the driver where they are. */
static size_t interrupt_some(ct_session *session) {
    size_t count = 0;
    for (int in_handler = 1; in_handler >= 0; in_handler--)
        CT_EACH (thread, &session->threads)
            if (count < STUCK_THREAD_LIMIT && (thread->handling.count > 0) == in_handler &&
                ct_tracee_interrupt(thread->id)) {
                thread->is_interrupted = true;
                count++;
            }
    return count;
}

/* A thread that is stopped, with no word of it waiting for us: the host's waitpid(-1) took that. */
static bool has_lost_a_stop(ct_session *session) {
    bool is_stopped = false;
    ct_registers registers;
    CT_EACH (thread, &session->threads)
        is_stopped |= ct_tracee_get_registers(thread->id, &registers);
    siginfo_t news = {0};
    waitid(P_ALL, 0, &news, WEXITED | WNOHANG | WNOWAIT | OWN_TRACEES);
    return is_stopped && !news.si_pid;
}

static void lose_status(ct_session *session) {
    ct_note_competing_wait();
    ct_session_lose_status(session);
}

static void time_out(ct_session *session) {
    if (!__libc_single_threaded && has_lost_a_stop(session)) {
        lose_status(session);
        return;
    }
    if (session->coverage.thread) {
        /* It is saving its coverage, and stuck there. Any signal brings it back. */
        tgkill(session->child, session->coverage.thread, SIGSTOP);
        session->deadline = ct_now() + STUCK_THREAD_WAIT;
        return;
    }
    int limit = session->timeout_ms;
    int64_t until = ct_now() + STUCK_THREAD_WAIT;
    for (size_t left = interrupt_some(session); left && !session->over;) {
        int status = 0;
        pid_t id = waitpid(-1, &status, WNOHANG | OWN_TRACEES);
        ct_thread *thread = id > 0 ? ct_stopped_thread(session, id) : NULL;
        if (id < 0 || (id == 0 && ct_now() >= until))
            break;
        if (!thread) {
            ct_session_pause(session, until);
            continue;
        }
        left -= thread->is_interrupted;
        if (ct_classify_status(status) == CT_STOP_GONE)
            ct_threads_remove(&session->threads, id);
        else if (thread->is_interrupted)
            note_stuck(session, thread);
        if (ct_classify_status(status) == CT_STOP_EXITING)
            ct_tracee_resume(id, CT_RUN_FREELY, 0);
    }
    ct_session_end(session, (ct_end){CT_END_TIMEOUT, limit});
}

static void poll_detached_child(ct_session *session) {
    int status = 0;
    pid_t ended = session->keeper ? 0 : waitpid(session->child, &status, WNOHANG);
    if (session->keeper)
        ct_keeper_poll(session);
    else if (ended < 0)
        lose_status(session);
    else if (ended > 0)
        ct_dispatch(session, ended, status);
    session->is_detached = !session->over && ended <= 0;
}

static void pass_time(ct_session *session, bool is_busy) {
    int64_t until = session->plan->is_program ? ct_program_tick(session) : session->deadline;
    int64_t look_at = session->stall.look_at;
    if (look_at && look_at < until)
        until = look_at;
    int64_t now = ct_now();
    if (session->over)
        return;
    if (now >= session->deadline) {
        if (!ct_session_extend(session))
            time_out(session);
    } else if (!look_at || now < look_at) {
        ct_session_pause(session, is_busy ? 0 : until);
    } else if (ct_stall_is_proven(session)) {
        session->seen->is_deadlocked = true;
        time_out(session);
    }
}

static void follow(ct_session *session) {
    ct_waiter_expect_more(&session->waiter);
    for (unsigned stops = 0; !session->over;) {
        int status = 0;
        pid_t id = waitpid(-1, &status, WNOHANG | OWN_TRACEES);
        if (id == 0 && ct_waiter_spin(&session->waiter))
            continue;
        if (id > 0) {
            ct_dispatch(session, id, status);
            ct_detach_finish(session);
            ct_waiter_expect_more(&session->waiter);
        } else if (session->is_detached) {
            poll_detached_child(session);
        } else if (id < 0 && session->plan->is_program) {
            ct_program_on_none_left(session);
        } else if (id < 0) {
            lose_status(session);
        }
        /* A busy child must not keep us from its output, or from the clock. */
        if (session->over || (id > 0 && ++stops % STOPS_BETWEEN_POLLS != 0))
            continue;
        pass_time(session, id > 0);
    }
}

/* A killed thread stops once more on its way out, and another thread of the host may be the one to
 * hear of that, or of its end. */
static void see_off_killed_threads(ct_session *session) {
    for (size_t i = session->threads.count; i-- > 0;) {
        const ct_thread *thread = &session->threads.items[i];
        if (!ct_tracee_resume(thread->id, CT_RUN_FREELY, 0) &&
            tgkill(thread->process, thread->id, 0) != 0)
            ct_threads_remove(&session->threads, thread->id);
    }
}

/* A process that was being forked just now is not in the table yet, so wait until the kernel says
 * that no tracee is left. A host's own clone children look the same, hence the time limit. */
static void kill_and_reap(ct_session *session) {
    if (session->is_detached && !session->keeper) {
        kill(-session->child, SIGKILL);
        kill(session->child, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(session->child, NULL, 0));
    }
    CT_EACH (thread, &session->threads)
        kill(thread->process, SIGKILL);
    int64_t until = ct_now() + STRAGGLER_WAIT;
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
        } else if (id > 0 && ct_classify_status(status) == CT_STOP_GONE) {
            ct_threads_remove(&session->threads, id);
        } else if (id > 0) {
            kill(id, SIGKILL);
            ct_tracee_resume(id, CT_RUN_FREELY, 0);
            until = ct_now() + STRAGGLER_WAIT;
        }
    }
}

void ct_tracer_run(ct_session *session) {
    ct_thread *first = ct_stopped_thread(session, session->child);
    if (first && session->coverage.stack)
        first->syscall_stops = STOPS_FOR_COVERAGE;
    if (first && ct_handling_pace(session, first) != CT_RUN_FREELY)
        ct_tracee_interrupt(first->id);
    ct_report_hooks_lay(session);
    ct_futex_set(&session->mailbox->gate, 1);
    follow(session);
    kill_and_reap(session);
    ct_program_close(&session->program);
}
