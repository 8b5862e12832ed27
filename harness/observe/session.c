#include "observe/session.h"

#include "base/lock.h"
#include "observe/subscribers/subscribers.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

void ct_session_start(ct_session *session, ct_subscribers *subscribers) {
    session->subscribers.items = subscribers->items;
    session->subscribers.count = subscribers->count;
    TAILQ_INIT(&session->threads.list);
    for (size_t i = 0; i < session->subscribers.count; i++) {
        ct_subscriber *subscriber = &session->subscribers.items[i];
        subscriber->bit = 1U << i;
        subscriber->thread_state_offset = session->threads.state_size;
        session->threads.state_size += roundup(subscriber->thread_state_size, sizeof(max_align_t));
        if (subscriber->state_size && !(subscriber->state = calloc(1, subscriber->state_size))) {
            ct_session_fail(session, "cannot follow the child", ENOMEM);
            session->subscribers.count = i;
        }
    }
    ct_session_set_timeout(session, session->plan->timeout_ms);
}

void ct_session_close(ct_session *session) {
    CT_NOTIFY(session, on_close, session);
    for (size_t i = 0; i < session->subscribers.count; i++)
        free(session->subscribers.items[i].state);
    while (session->threads.count)
        ct_threads_remove(&session->threads, TAILQ_FIRST(&session->threads.list));
    free(session->breakpoints.items);
    ct_stack_walker_free(&session->walker);
}

void ct_session_fail(ct_session *session, const char *what, int error) {
    ct_observation_fail(session->seen, what, error);
    session->over = true;
}

bool ct_session_give_up(ct_session *session, const char *format, ...) {
    ct_crash_note *note = &session->mailbox->note;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(note->obstacle, sizeof note->obstacle, format, arguments);
    va_end(arguments);
    session->mailbox->ready = CT_MARK_SET;
    ct_session_end(session, (ct_end){CT_END_FINISHED, 0});
    return false;
}

void ct_session_lose_status(ct_session *session) {
    ct_session_fail(session, "the child's exit status was lost: something else waited for it", 0);
}

static void notice_ready(ct_session *session) {
    if (session->seen->ready || session->mailbox->ready != CT_MARK_SET)
        return;
    session->seen->ready = true;
    session->seen->facts = session->mailbox->facts;
    ct_event ready = {CT_EVENT_READY, .process = session->child, .thread = session->child};
    ct_observation_add(session->seen, &ready);
}

bool ct_session_catch_up(ct_session *session) {
    ct_capture *capture = &session->capture;
    notice_ready(session);
    /* Findings belong in the timeline before what followed them. */
    if (capture->read_ends[CT_CAPTURE_REPORTS] >= 0 || capture->reads_findings_on_stderr)
        ct_capture_drain(capture, session->seen);
    /* After an escape, the child only finds out why. */
    return !session->over && session->mailbox->escaped != CT_MARK_SET;
}

void ct_session_publish(ct_stop *stop, ct_event event) {
    ct_session *session = stop->session;
    for (size_t i = 0; i < session->subscribers.count && !session->over; i++)
        if (session->subscribers.items[i].on_event)
            session->subscribers.items[i].on_event(&session->subscribers.items[i], stop, &event);
}

void ct_session_record(ct_session *session, ct_stop *stop, ct_event event) {
    if (!ct_session_catch_up(session) && event.kind != CT_EVENT_END)
        return;
    ct_observation_add(session->seen, &event);
    if (stop)
        ct_session_publish(stop, event);
}

void ct_session_end(ct_session *session, ct_end end) {
    if (session->over)
        return;
    pid_t child = session->child;
    ct_session_record(session, NULL,
                      (ct_event){CT_EVENT_END, .process = child, .thread = child, .end = end});
    ct_session_conclude(session, end);
}

void ct_session_conclude(ct_session *session, ct_end end) {
    session->seen->end = end;
    session->over = true;
}

static ct_end end_of(const ct_mailbox *mailbox, int wait_status) {
    if (mailbox->escaped == CT_MARK_SET || mailbox->is_marking == CT_MARK_SET)
        return (ct_end){CT_END_ESCAPED, 0};
    if (WIFSIGNALED(wait_status))
        return (ct_end){CT_END_KILLED, WTERMSIG(wait_status)};
    if (mailbox->returned == CT_MARK_SET && wait_status == 0)
        return (ct_end){CT_END_RETURNED, 0};
    return (ct_end){CT_END_EXITED, WEXITSTATUS(wait_status)};
}

void ct_session_process_ended(ct_session *session, pid_t process, int wait_status) {
    ct_end end = end_of(session->mailbox, wait_status);
    CT_NOTIFY(session, on_process_end, session, process, end);
    if (process == session->child && !session->plan->whole_tree)
        ct_session_end(session, end);
}

void ct_session_set_timeout(ct_session *session, int milliseconds) {
    session->timeout_ms = milliseconds;
    session->deadline = ct_now() + milliseconds * CT_MILLISECOND;
}

void ct_session_excuse(ct_session *session, int64_t start) {
    /* A child that keeps us busy without end must still time out. */
    const int64_t most = 3 * CT_MILLISECOND * session->plan->timeout_ms + 5 * CT_SECOND;
    int64_t spent = ct_now() - start;
    if (session->excused < most)
        session->deadline += spent;
    session->excused += spent;
}

void ct_session_pause(ct_session *session, int64_t until) {
    struct pollfd watched[CT_CAPTURE_STREAMS + 1 + CT_WAITER_SLOTS];
    size_t count = ct_capture_poll_set(&session->capture, watched);
    const int *cancel_fd = session->plan->cancel_fd;
    struct pollfd *cancel = &watched[count++];
    *cancel = (struct pollfd){.fd = cancel_fd ? *cancel_fd : -1};
    bool was_locked = ct_unlock();
    int error = ct_waiter_sleep(&session->waiter, watched, count, until);
    if (was_locked) {
        /* The child may be stopped and waiting for us, so another thread's turn is not its time. */
        int64_t woken = ct_now();
        ct_lock();
        session->deadline += ct_now() - woken;
    }
    notice_ready(session);
    if (error)
        ct_session_fail(session, "cannot wait for the child", error);
    else if (cancel->revents)
        ct_session_fail(session, "the run was cancelled", 0);
    else
        ct_capture_take(&session->capture, watched, session->seen);
}

bool ct_session_pass_time(ct_session *session, bool is_busy) {
    int64_t now = ct_now();
    int64_t until = CT_NEVER;
    for (size_t i = 0; i < session->subscribers.count && !session->over; i++) {
        const ct_subscriber *subscriber = &session->subscribers.items[i];
        int64_t next = subscriber->on_tick ? subscriber->on_tick(subscriber, session, now) : until;
        until = MIN(until, next);
    }
    if (now >= session->deadline && (ct_is_debugged(session->child) || ct_is_debugged(gettid())))
        ct_session_set_timeout(session, session->timeout_ms);
    if (session->over || now >= session->deadline)
        return session->over;
    ct_session_pause(session, is_busy ? 0 : MIN(until, session->deadline));
    return true;
}
