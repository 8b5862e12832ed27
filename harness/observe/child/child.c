#include "observe/child/child.h"

#include "observe/child/isolate.h"
#include "observe/child/start.h"
#include "observe/futex.h"

#include <sys/prctl.h>

static struct {
    ct_mailbox *mailbox;
    pid_t process;
    bool stop_at_ready;
} self;

/* The bare call, because some sanitizers' _exit changes the status. */
static _Noreturn void leave(int status) {
    for (;;)
        syscall(SYS_exit_group, status);
}

void ct_child_start(ct_session *session, pid_t parent) {
    const ct_plan *plan = session->plan;
    self.mailbox = session->mailbox;
    self.process = getpid();
    self.stop_at_ready = plan->stop_at_ready;
    ct_crash_note_sink = &self.mailbox->note;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        leave(1);
    /* So that a body that signals its process group does not hit the host. */
    setpgid(0, 0);
    ct_waiter_close(&session->waiter);
    if (plan->cancel_fd)
        close(*plan->cancel_fd);
    ct_capture_adopt(&session->capture);
    ct_isolate_streams();
    if (!plan->keep_handlers)
        ct_isolate_signals(plan->extra_signal);
    ct_futex_wait_while(&self.mailbox->gate, 0);
    ct_isolate_cores();
}

/* A process that the body forks shares the mailbox, and must not speak for the child. */
static bool is_the_child(void) {
    return getpid() == self.process;
}

static void ring(ct_bell bell) {
    self.mailbox->bell = (int)bell;
    self.mailbox->ringer = gettid();
    syscall(SYS_tgkill, self.process, gettid(), SIGSTOP);
}

ct_child_report *ct_child_facts(void) {
    return &self.mailbox->facts;
}

void ct_child_ready(void) {
    if (!is_the_child())
        return;
    self.mailbox->ready = CT_MARK_SET;
    if (self.stop_at_ready)
        ring(CT_BELL_READY);
}

void ct_child_return(void) {
    if (is_the_child())
        self.mailbox->returned = CT_MARK_SET;
    leave(0);
}

void ct_child_escape(const char *remark) {
    if (is_the_child()) {
        memcpy(self.mailbox->remark, remark, strnlen(remark, sizeof self.mailbox->remark - 1));
        self.mailbox->escaped = CT_MARK_SET;
    }
    leave(1);
}
