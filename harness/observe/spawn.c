/* One run from start to end: what it needs, the fork, and the cleaning up. */
#include "observe/child/start.h"
#include "observe/futex.h"
#include "observe/tracee.h"
#include "observe/tracer.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static bool open_session(ct_session *session) {
    ct_waiter_open(&session->waiter);
    int error = ct_capture_open(&session->capture);
    if (error) {
        ct_session_fail(session, "cannot make a pipe for the child's output", error);
        return false;
    }
    void *shared =
        mmap(NULL, sizeof(ct_mailbox), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        ct_session_fail(session, "cannot map memory to share with the child", errno);
        return false;
    }
    session->mailbox = shared;
    return true;
}

static void empty_mailbox(const ct_mailbox *mailbox, ct_observation *seen) {
    seen->returned = mailbox->returned == CT_MARK_SET;
    seen->facts = mailbox->facts;
    seen->note.target = mailbox->note.target;
    memcpy(seen->note.obstacle, mailbox->note.obstacle, sizeof seen->note.obstacle - 1);
    memcpy(seen->remark, mailbox->remark, sizeof seen->remark - 1);
}

static void close_session(ct_session *session) {
    if (session->mailbox) {
        ct_capture_finish(&session->capture, session->seen);
        empty_mailbox(session->mailbox, session->seen);
        munmap(session->mailbox, sizeof(ct_mailbox));
    }
    ct_capture_close(&session->capture);
    ct_waiter_close(&session->waiter);
}

static void trace(ct_session *session) {
    session->seen->child = session->child;
    if (!ct_tracee_seize(session->child, session->plan->stop_at_exit)) {
        ct_session_fail(session, "cannot trace the child", errno);
        kill(session->child, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(session->child, NULL, 0));
        return;
    }
    ct_session_set_timeout(session, session->plan->timeout_ms);
    ct_futex_set(&session->mailbox->gate, 1);
    ct_tracer_run(session);
}

bool ct_observe_fork(const ct_plan *plan, ct_observation *seen) {
    ct_session session = {.plan = plan, .seen = seen};
    if (open_session(&session)) {
        pid_t parent = getpid();
        session.child = fork();
        if (session.child == 0) {
            ct_child_start(&session, parent);
            return true;
        }
        if (session.child < 0)
            ct_session_fail(&session, "cannot fork", errno);
        else
            trace(&session);
    }
    close_session(&session);
    return false;
}
