#include "observe/listener.h"

#include "base/clock.h"
#include "inspect/sanitizers/runtimes.h"
#include "inspect/signals.h"
#include "observe/child/recorder.h"
#include "observe/futex.h"
#include "observe/handling.h"
#include "observe/keeper.h"

#include <errno.h>

#define WHERE_WAIT (250 * CT_MILLISECOND)

static void on_exiting(ct_stop *stop, ct_thread *thread) {
    ct_handling_update(stop, thread);
    ct_event event = ct_handling_event(stop, thread, CT_EVENT_EXITING);
    event.end = (ct_end){CT_END_EXITED, stop->session->mailbox->exit_status};
    ct_session_record(stop, &event);
}

static void on_record(ct_session *session, const ct_record *record) {
    ct_thread *thread = ct_threads_find(&session->threads, record->thread);
    thread = thread ? thread : ct_threads_add(&session->threads, record->thread);
    if (!thread) {
        ct_session_fail(session, "cannot follow a new thread", ENOMEM);
        return;
    }
    thread->process = session->child;
    ct_stop stop = {session, thread->id, thread->process, record->registers};
    if (record->kind == CT_EVENT_FAULT) {
        if (session->mailbox->displaced && !ct_first_fault(session->seen))
            session->seen->unseen |= CT_UNSEEN_FIRST_FAULT;
        ct_handling_fault(&stop, thread, &record->info);
    } else if (record->kind == CT_EVENT_HANDLER) {
        ct_registers_enter_handler(&stop.registers, record->handler, record->context);
        ct_handling_entered(&stop, thread);
    } else if (record->kind == CT_EVENT_RESUMED) {
        ct_handling_returned(&stop, thread, record->context);
    } else if (record->kind == CT_EVENT_IGNORED) {
        ct_handling_ignored(&stop, thread);
    } else if (record->kind == CT_EVENT_LEFT) {
        ct_handling_update(&stop, thread);
    } else if (record->kind == CT_EVENT_EXITING) {
        on_exiting(&stop, thread);
    } else {
        ct_handling_stuck(&stop, thread);
    }
}

/* Returns whether there was one. */
static bool take_record(ct_session *session) {
    ct_record *posted = &session->mailbox->record;
    if (posted->state != CT_RECORD_POSTED)
        return false;
    on_record(session, posted);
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
static bool is_own_doing(const ct_observation *seen, const ct_event *fault) {
    const ct_event *root = ct_event_by_serial(seen, fault->root);
    return !root || root->thread == fault->thread;
}

static bool saw_the_killer(const ct_observation *seen) {
    for (const ct_event *fault = NULL; (fault = ct_event_next(seen, fault, CT_EVENT_FAULT));)
        if (seen->end.how == CT_END_KILLED && fault->signo == seen->end.value &&
            !ct_event_of_fault(seen, fault, CT_EVENT_HANDLER) &&
            !ct_event_of_fault(seen, fault, CT_EVENT_IGNORED) && is_own_doing(seen, fault))
            return true;
    return false;
}

/* A thread that seems to be in a handler may have jumped out of it long ago. */
static bool may_have_recovered(const ct_session *session) {
    const ct_event *exiting = ct_last_event(session->seen, CT_EVENT_EXITING);
    return ct_fatal_fault(session->seen) && !session->mailbox->sanitizer_died &&
           !(exiting && exiting->fault);
}

/* Each use of it by the recorder itself begins with a fault that struck elsewhere. */
static bool unseen_handler_used_lent_stack(const ct_session *session) {
    const ct_observation *seen = session->seen;
    const ct_event *first = ct_first_fault(seen);
    if (!(seen->unseen & CT_UNSEEN_FIRST_FAULT) || seen->end.how == CT_END_TIMEOUT)
        return false;
    return first ? ct_lent_stack_holds(&session->lent_stack, first->sp)
                 : ct_lent_stack_was_used(&session->lent_stack);
}

/* That no fault was posted proves that there was none only if the handlers were seen in place. */
static void note_blind_spots(const ct_session *session) {
    const ct_mailbox *mailbox = session->mailbox;
    ct_observation *seen = session->seen;
    bool was_checked = mailbox->returned || mailbox->exited || mailbox->sanitizer_died;
    seen->unseen |= CT_UNSEEN_CALLS;
    if (mailbox->displaced ||
        !(saw_the_killer(seen) || (was_checked && !may_have_recovered(session))))
        seen->unseen |= CT_UNSEEN_LATER_FAULTS | (ct_first_fault(seen) ? 0 : CT_UNSEEN_FIRST_FAULT);
    if (mailbox->was_chained_to || unseen_handler_used_lent_stack(session))
        seen->unseen |= CT_UNSEEN_OWN_COURSE;
    if (ct_linked_runtimes()->under_valgrind)
        seen->unseen |= CT_UNSEEN_EXACT_PC;
}

void ct_listener_run(ct_session *session) {
    ct_waiter_only_nap(&session->waiter);
    while (!session->over) {
        bool busy = take_record(session);
        ct_keeper_poll(session);
        if (session->over)
            break;
        if (ct_now() >= session->deadline && !ct_session_extend(session))
            time_out(session);
        else
            ct_session_pause(session, busy ? 0 : session->deadline);
    }
    note_blind_spots(session);
}
