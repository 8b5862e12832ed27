#include "observe/recorder/reader.h"

#include "inspect/sanitizers/runtimes.h"
#include "observe/child/recorder.h"
#include "observe/faults/faults.h"
#include "observe/futex.h"
#include "observe/launch/subreaper.h"

#include <errno.h>

#define WHERE_WAIT (250 * CT_MILLISECOND)

static void on_record(ct_stop *stop, const ct_record *record) {
    ct_session *session = stop->session;
    ct_registers at_entry = stop->registers;
    ct_registers_enter_handler(&at_entry, record->handler, record->context);
    if (record->kind == CT_EVENT_FAULT) {
        if (session->mailbox->displaced && !session->seen->first_story)
            session->seen->unseen |= CT_UNSEEN_FIRST_FAULT;
        stop->kind = CT_STOP_SIGNAL;
        ct_faults_taken(stop);
    } else if (record->kind == CT_EVENT_HANDLER) {
        stop->registers = at_entry;
        ct_faults_entered(stop);
    } else if (record->kind == CT_EVENT_RESUMED) {
        ct_faults_resumed(stop, ct_signal_frame_at_entry(&at_entry, record->thread).return_sp);
    } else if (record->kind == CT_EVENT_IGNORED) {
        ct_faults_ignored(stop);
    } else if (record->kind == CT_EVENT_LEFT) {
        ct_faults_notice_jumps(stop, session->plan->judges_recoveries);
    } else if (record->kind == CT_EVENT_EXITING) {
        ct_faults_exiting(stop, session->mailbox->exit_status);
    } else {
        ct_faults_stuck(stop);
    }
}

/* Returns whether there was one. */
static bool take_record(ct_session *session) {
    ct_record *posted = &session->mailbox->record;
    if (posted->state != CT_RECORD_POSTED)
        return false;
    ct_thread *thread = ct_threads_find(&session->threads, posted->thread);
    thread = thread ? thread : ct_threads_add(&session->threads, posted->thread, session->child);
    if (thread) {
        thread->process = session->child;
        on_record(
            &(ct_stop){session, thread, CT_STOP_RESTING, posted->registers, .signal = posted->info},
            posted);
    } else {
        ct_session_fail(session, "cannot follow a new thread", ENOMEM);
    }
    if (!session->over)
        ct_futex_set(&posted->state, CT_RECORD_FREE);
    ct_waiter_expect_more(&session->waiter);
    return true;
}

static void time_out(ct_session *session) {
    int limit = session->timeout_ms;
    if (session->mailbox->ready == CT_MARK_SET) {
        tgkill(session->child, session->child, CT_SIGNAL_WHERE);
        kill(session->child, SIGCONT);
        for (int64_t until = ct_now() + WHERE_WAIT;
             !session->over && ct_now() < until &&
             !ct_event_next(session->seen, NULL, CT_EVENT_STUCK);)
            if (!take_record(session))
                ct_session_pause(session, until);
    }
    ct_session_end(session, (ct_end){CT_END_TIMEOUT, limit});
}

/* One that is laid to another thread's handler will not do: that thread may have jumped out. */
static bool saw_the_killer(const ct_observation *seen) {
    CT_EACH_STORY (story, seen)
        CT_EACH (fault, &story->faults)
            if (ct_story_is_killed_by(seen, story, fault->signo) && !fault->handler.serial &&
                fault->outcome == CT_FATAL && fault->thread == ct_story_root(story)->thread &&
                !(story->is_familiar && fault == ct_story_root(story) && seen->first_story->next))
                return true;
    return false;
}

/* A thread that seems to be in a handler may have jumped out of it long ago. */
static bool may_have_recovered(const ct_session *session) {
    const ct_fault *fatal = ct_fatal_fault(session->seen);
    return fatal && !session->mailbox->sanitizer_died && !fatal->story->exits;
}

/* The kernel gives no handler a fault whose signal is blocked, and so not the recorder's either. */
static bool may_have_died_in_handler(const ct_session *session) {
    const ct_observation *seen = session->seen;
    int signo = seen->end.how == CT_END_KILLED ? seen->end.value : 0;
    return (signo == SIGSEGV || signo == SIGBUS || signo == SIGFPE || signo == SIGILL) &&
           ct_threads_any_handling(&session->threads, session->child) &&
           !session->mailbox->chose_its_signal && !session->mailbox->sanitizer_died;
}

/* Each use of it by the recorder itself begins with a fault that struck elsewhere. */
static bool unseen_handler_used(const ct_lent_stack *stack, const ct_observation *seen) {
    const ct_fault *first = ct_first_fault(seen);
    if (!(seen->unseen & CT_UNSEEN_FIRST_FAULT) || seen->end.how == CT_END_TIMEOUT)
        return false;
    return first ? ct_lent_stack_holds(stack, first->sp) : ct_lent_stack_was_used(stack);
}

/* That no fault was posted proves that there was none only if the handlers were seen in place. */
static void note_blind_spots(const ct_session *session, const ct_lent_stack *lent_stack) {
    const ct_mailbox *mailbox = session->mailbox;
    ct_observation *seen = session->seen;
    bool was_checked = mailbox->returned || mailbox->exited || mailbox->sanitizer_died;
    if (mailbox->displaced ||
        !(saw_the_killer(seen) || (was_checked && !may_have_recovered(session))))
        seen->unseen |= CT_UNSEEN_LATER_FAULTS | (seen->first_story ? 0 : CT_UNSEEN_FIRST_FAULT);
    if (mailbox->was_chained_to || unseen_handler_used(lent_stack, seen))
        seen->unseen |= CT_UNSEEN_OWN_COURSE;
    if (may_have_died_in_handler(session))
        seen->unseen |= CT_UNSEEN_DEATH_IN_HANDLER;
}

void ct_recorder_run(ct_session *session, const ct_lent_stack *lent_stack) {
    session->seen->unseen |=
        CT_UNSEEN_CALLS | (ct_linked_runtimes()->under_valgrind ? CT_UNSEEN_EXACT_PC : 0);
    ct_waiter_only_nap(&session->waiter);
    CT_NOTIFY(session, on_start, session);
    ct_futex_set(&session->mailbox->gate, CT_GATE_RECORDED);
    while (!session->over) {
        bool is_busy = take_record(session);
        if (ct_subreaper_poll(session) && !ct_session_pass_time(session, is_busy))
            time_out(session);
    }
    note_blind_spots(session, lent_stack);
}
