/* Which process's end is judged, and when the others have had their time. */
#include "observe/program/program.h"

#include "observe/session.h"

#define LONGEST_LINGER (2 * CT_SECOND)

typedef struct {
    ct_end child_end;
    int64_t lingering_since; /* when what was to be judged ended, while others still ran */
    int64_t quiet_since;
    int64_t next_tick;
} lifetime;

/* That of the process that took the fault, or with none the child's. A wrapper's end never stands
 * in for it. */
static ct_end judged_end(const ct_subscriber *self, const ct_observation *seen) {
    const ct_program_plan *program = self->context;
    const ct_fault *fault = program->crasher ? ct_first_fault(seen) : ct_fatal_fault(seen);
    if (seen->sent_signal && seen->ready)
        return seen->sent_to_end;
    return fault ? fault->story->end : ((const lifetime *)self->state)->child_end;
}

/* Whether what the run is about has ended. Until a crash, or for want of one, a child that exits
 * cleanly may only have been a launcher. */
static bool is_decided(const ct_subscriber *self, const ct_observation *seen) {
    const ct_program_plan *program = self->context;
    ct_end child_end = ((const lifetime *)self->state)->child_end;
    if (program->crasher)
        return seen->sent_to_end.how || (seen->first_story && seen->first_story->end.how);
    if (!child_end.how || !judged_end(self, seen).how)
        return false;
    const ct_fault *fatal = ct_fatal_fault(seen);
    return child_end.how != CT_END_EXITED || child_end.value != 0 || !program->awaits_crash ||
           (fatal && fatal->story->process != seen->child);
}

static void on_process_end(const ct_subscriber *self, ct_session *session, pid_t process,
                           ct_end end) {
    bool is_of_interest = process == session->child;
    if (is_of_interest)
        ((lifetime *)self->state)->child_end = end;
    for (ct_story *story = session->seen->stories; story; story = story->next) {
        if (story->process == process && !story->end.how) {
            story->end = end;
            is_of_interest = true;
        }
    }
    if (is_of_interest)
        ct_session_record(
            session, NULL,
            (ct_event){CT_EVENT_END, .process = process, .thread = process, .end = end});
}

/* A pipeline may still be passing on its output, or a crash reporter's helper writing its file. */
static bool has_lingered(const ct_subscriber *self, ct_session *session, int64_t now) {
    lifetime *state = self->state;
    if (!is_decided(self, session->seen)) {
        state->lingering_since = 0;
        return false;
    }
    state->lingering_since = state->lingering_since ? state->lingering_since : now;
    return !session->untraced && (ct_tree_is_quiet(session, &state->quiet_since) ||
                                  now - state->lingering_since > LONGEST_LINGER);
}

static int64_t on_tick(const ct_subscriber *self, ct_session *session, int64_t now) {
    const ct_program_plan *program = self->context;
    lifetime *state = self->state;
    bool is_empty = !session->has_tracees && !session->untraced;
    bool is_ending = program->crasher ? is_decided(self, session->seen) : state->child_end.how != 0;
    if (!is_empty && !is_ending)
        return CT_NEVER;
    if (!is_empty && now < state->next_tick && now < session->deadline)
        return state->next_tick;
    ct_end end = judged_end(self, session->seen);
    if (end.how && (is_empty || now >= session->deadline || has_lingered(self, session, now)))
        ct_session_conclude(session, end);
    else if (is_empty)
        ct_session_fail(
            session,
            "the process that faulted was let go of for LeakSanitizer or its crash reporter, and "
            "its parent hid how it ended: run it directly, or set ASAN_OPTIONS=detect_leaks=0",
            0);
    return state->next_tick = now + CT_PROGRAM_TICK;
}

ct_subscriber ct_program_lifetime(const ct_program_plan *program) {
    return (ct_subscriber){.context = (void *)program,
                           .state_size = sizeof(lifetime),
                           .on_process_end = on_process_end,
                           .on_tick = on_tick};
}
