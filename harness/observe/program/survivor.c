#include "observe/program/survivor.h"

#include "inspect/task.h"
#include "observe/tracer/control.h"

#define TICK (10 * CT_MILLISECOND)
/* What a program that never rests gets, to show what the recovery has done to it. */
#define BUSY_SPELL CT_SECOND

void ct_survivor_begin(ct_survivor *survivor, ct_session *session, pid_t process) {
    survivor->process = process;
    session->mailbox->ready = CT_MARK_SET;
    ct_session_catch_up(session);
    ct_session_set_timeout(session, session->plan->timeout_ms);
}

/* A jump that restores no mask shows only at a stop. */
static bool is_handling(ct_survivor *survivor, const ct_session *session, bool is_quiet) {
    CT_EACH_THREAD (thread, &session->threads) {
        if (thread->process != survivor->process || !thread->handlers.count ||
            thread->handlers.items[0].story->is_familiar)
            continue;
        if (is_quiet && !survivor->has_interrupted)
            survivor->has_interrupted = ct_ptrace_interrupt(thread->id);
        return true;
    }
    return false;
}

int64_t ct_survivor_on_tick(ct_survivor *survivor, const ct_program_plan *program,
                            ct_session *session, int64_t now) {
    bool is_time_up = now >= session->deadline;
    if (now < survivor->next_tick && !is_time_up)
        return survivor->next_tick;
    bool is_quiet = ct_tree_is_quiet(session, &survivor->quiet_since);
    if (is_handling(survivor, session, is_quiet) || survivor->is_in_doubt || session->untraced ||
        !ct_threads_find(&session->threads, survivor->process)) {
        survivor->recovered_since = 0;
    } else if (!survivor->recovered_since && !is_time_up) {
        survivor->recovered_since = now;
    } else if (is_time_up || is_quiet || now - survivor->recovered_since >= BUSY_SPELL) {
        ct_capture_drain(&session->capture, session->seen);
        if (is_time_up || program->has_shown_enough(program->context))
            ct_session_end(session, (ct_end){CT_END_RETURNED, 0});
    }
    return survivor->next_tick = now + TICK;
}
