#include "observe/child/child.h"

#include "base/lock.h"
#include "base/msan.h"
#include "base/pages.h"
#include "observe/child/counters.h"
#include "observe/child/isolate.h"
#include "observe/child/kernel.h"
#include "observe/child/recorder.h"
#include "observe/child/sanitizers.h"
#include "observe/child/self.h"
#include "observe/child/start.h"

#include <linux/futex.h>
#include <sys/prctl.h>
#include <unistd.h>

CT_WRITTEN_IN_EACH_RUN ct_child ct_self;

/* The bare call, because some sanitizers' _exit changes the status. */
static _Noreturn void leave(int status) {
    for (;;)
        CT_KERNEL(exit_group, status);
}

static void save_coverage(void) {
    if (ct_self.runtimes->dump_coverage)
        ct_self.runtimes->dump_coverage();
}

bool ct_is_the_child(void) {
    return ct_self.mailbox && CT_KERNEL(getpid, 0) == ct_self.process;
}

/* Registered before the body's own exit handlers, so it runs after them. */
static void on_child_exit(int status, void *mailbox) {
    if (mailbox != ct_self.mailbox)
        return;
    ct_forget_buffered_input();
    if (ct_is_the_child()) {
        ct_self.mailbox->exit_status = status & 0xff;
        ct_recorder_exiting();
        ct_self.mailbox->exited = CT_MARK_SET;
    }
    ct_sanitizers_before_exit();
}

void ct_child_start(ct_session *session, pid_t parent) {
    const ct_plan *plan = session->plan;
    ct_self = (ct_child){.mailbox = session->mailbox,
                         .runtimes = ct_linked_runtimes(),
                         .lent_stack = session->lent_stack.start,
                         .process = (pid_t)CT_KERNEL(getpid, 0),
                         .is_traced = session->is_traced,
                         .stop_at_ready = plan->stop_at_ready,
                         .extra_signal = plan->extra_signal,
                         .modules_at_fork = session->modules,
                         .leak_check = plan->leak_check};
    ct_crash_note_sink = &ct_self.mailbox->note;
    ct_unlock();

    CT_KERNEL(prctl, PR_SET_PDEATHSIG, SIGKILL);
    if (CT_KERNEL(getppid, 0) != parent)
        leave(1);
    /* So that a body that signals its process group does not hit the host. */
    CT_KERNEL(setpgid, 0, 0);
    ct_waiter_close(&session->waiter);
    if (plan->cancel_fd)
        CT_KERNEL(close, *plan->cancel_fd);
    ct_capture_adopt(&session->capture);
    if (session->has_log_paths)
        ct_sanitizers_override_log_paths();
    ct_sanitizers_redirect(&session->capture, session->parent);
    ct_isolate_streams();
    on_exit(on_child_exit, ct_self.mailbox);
    if (!plan->keep_handlers)
        ct_isolate_signals(plan->extra_signal, plan->keep_sanitizer_handlers);
    /* The host will write what has been counted so far. */
    if (ct_self.runtimes->reset_coverage)
        ct_self.runtimes->reset_coverage();
    while (!ct_self.mailbox->gate)
        CT_KERNEL(futex, &ct_self.mailbox->gate, FUTEX_WAIT, 0);
    ct_isolate_cores(session->cores);
}

void ct_child_ring(ct_bell bell) {
    siginfo_t info = {.si_signo = SIGSTOP, .si_code = SI_QUEUE};
    info.si_value.sival_int = (int)bell;
    if (ct_self.is_traced)
        syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), SIGSTOP, &info);
}

ct_child_report *ct_child_facts(void) {
    return &ct_self.mailbox->facts;
}

void ct_child_ready(void) {
    if (!ct_is_the_child())
        return;
    ct_sanitizers_ready();
    if (!ct_self.is_traced)
        ct_recorder_install();
    ct_self.mailbox->ready = CT_MARK_SET;
    if (ct_self.stop_at_ready)
        ct_child_ring(CT_BELL_READY);
}

void ct_child_return(void) {
    ct_msan_enter_harness();
    if (ct_is_the_child()) {
        ct_recorder_returning();
        ct_self.mailbox->returned = CT_MARK_SET;
        ct_sanitizers_after_return();
    }
    save_coverage();
    leave(0);
}

void ct_child_mark_escape(const char *remark) {
    if (!ct_is_the_child())
        return;
    char *kept = ct_self.mailbox->remark;
    size_t size = remark ? strnlen(remark, CT_REMARK_SIZE - 1) : 0;
    for (size_t i = 0; i < size; i++)
        kept[i] = remark[i];
    kept[size] = '\0';
    ct_self.mailbox->escaped = remark ? CT_MARK_SET : 0;
}

void ct_child_escape(const char *remark) {
    ct_msan_enter_harness();
    ct_child_mark_escape(remark);
    if (ct_self.runtimes)
        save_coverage();
    leave(1);
}

void ct_child_die_by(int signo) {
    const struct sigaction default_action = {.sa_handler = SIG_DFL};
    __sigaction(signo, &default_action, NULL);
    ct_counters_save_untraced();
    const uint64_t signals = UINT64_C(1) << (signo - 1);
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &signals, NULL, sizeof signals);
    syscall(SYS_tgkill, getpid(), gettid(), signo);
    leave(128 + signo);
}

void ct_child_save_coverage_for_tracer(void) {
    save_coverage();
    for (;;)
        ct_child_ring(CT_BELL_COVERAGE_SAVED);
}
