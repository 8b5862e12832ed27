#include "observe/child/child.h"

#include "base/lock.h"
#include "base/msan.h"
#include "observe/child/isolate.h"
#include "observe/child/kernel.h"
#include "observe/child/recorder.h"
#include "observe/child/sanitizers.h"
#include "observe/child/self.h"
#include "observe/child/start.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The bare call, because some sanitizers' _exit changes the status. */
static _Noreturn void leave(int status) {
    for (;;)
        CT_KERNEL(exit_group, status);
}

static void save_coverage(void) {
    if (ct_self.runtimes->dump_coverage)
        ct_self.runtimes->dump_coverage();
}

/* It takes a system call to learn that this is the child. If the body's seccomp filter kills for
 * that, it must not pass for the body's own death. */
static void set_marking(bool is_marking) {
    if (ct_self.mailbox)
        ct_self.mailbox->is_marking += (unsigned)(is_marking ? CT_MARK_SET : -CT_MARK_SET);
}

/* Registered before the body's own exit handlers, so it runs after them. */
static void on_child_exit(int status, void *mailbox) {
    if (mailbox != ct_self.mailbox)
        return;
    ct_forget_buffered_input();
    set_marking(true);
    if (ct_is_the_child()) {
        ct_self.mailbox->exit_status = status & 0xff;
        ct_recorder_exiting();
        ct_self.mailbox->exited = CT_MARK_SET;
    }
    set_marking(false);
    ct_sanitizers_before_exit();
}

/* The thread that is to write the counters may have just overflowed its own stack. */
static void map_coverage_stack(void) {
    const size_t size = (size_t)1024 * 1024;
    char *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack != MAP_FAILED)
        ct_self.mailbox->coverage_stack_top = (uintptr_t)stack + size;
}

/* A re-executed child has a processor to itself, and waking that would take longer than the parent
 * does to open the gate. */
static int wait_at_gate(bool may_spin) {
    atomic_int *gate = &ct_self.mailbox->gate;
    for (int64_t start = may_spin ? ct_now() : 0; *gate == CT_GATE_CLOSED;)
        if (!may_spin || ct_now() - start > 200 * CT_MICROSECOND)
            CT_KERNEL(futex, gate, FUTEX_WAIT, CT_GATE_CLOSED);
    return *gate;
}

void ct_child_start(ct_session *session, const ct_child_setup *setup) {
    const ct_plan *plan = session->plan;
    ct_self = (ct_child){.mailbox = session->mailbox,
                         .runtimes = session->runtimes,
                         .lent_stack = setup->lent_stack,
                         .process = (pid_t)CT_KERNEL(getpid, 0),
                         .stop_at_ready = plan->stop_at_ready,
                         .extra_signal = plan->extra_signal,
                         .modules_at_fork = setup->modules,
                         .leak_check = plan->leak_check};
    ct_crash_note_sink = &ct_self.mailbox->note;
    ct_unlock();

    CT_KERNEL(prctl, PR_SET_PDEATHSIG, SIGKILL);
    if (CT_KERNEL(getppid, 0) != setup->parent)
        leave(1);
    /* So that a body that signals its process group does not hit the host. */
    CT_KERNEL(setpgid, 0, 0);
    ct_waiter_close(&session->waiter);
    if (plan->cancel_fd)
        CT_KERNEL(close, *plan->cancel_fd);
    ct_capture_adopt(&session->capture);
    if (setup->has_log_paths)
        ct_sanitizers_override_log_paths();
    ct_sanitizers_redirect(&session->capture, setup->observer);
    if (!plan->is_verbatim)
        ct_isolate_streams(!plan->reexec);
    on_exit(on_child_exit, ct_self.mailbox);
    if (!plan->keep_handlers)
        ct_isolate_signals(plan->extra_signal, plan->keep_sanitizer_handlers);
    /* The host will write what has been counted so far. */
    if (ct_self.runtimes->reset_coverage)
        ct_self.runtimes->reset_coverage();
    if (ct_self.runtimes->dump_coverage)
        map_coverage_stack();
    ct_self.is_traced = wait_at_gate(plan->reexec) == CT_GATE_TRACED;
    ct_isolate_cores(setup->cores);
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
    set_marking(true);
    bool is_child = ct_is_the_child();
    if (is_child) {
        ct_recorder_returning();
        ct_self.mailbox->returned = CT_MARK_SET;
    }
    set_marking(false);
    if (is_child)
        ct_sanitizers_after_return();
    save_coverage();
    leave(0);
}

void ct_child_mark_escape(const char *remark) {
    set_marking(true);
    bool is_child = ct_is_the_child();
    set_marking(false);
    if (!is_child || !ct_self.mailbox)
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
