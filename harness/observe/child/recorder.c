#include "observe/child/recorder.h"

#include "arch/signal_frame.h"
#include "inspect/signals.h"
#include "observe/child/coverage.h"
#include "observe/child/self.h"
#include "observe/futex.h"
#include "observe/recorder/altstack.h"

#include <errno.h>
#include <ucontext.h>

/* The action that each of our handlers stands in for. */
static struct sigaction wrapped[NSIG];
static bool is_installed;
static atomic_int open_handlers;

static void on_fault(int signo, siginfo_t *info, void *context);

static bool is_recorded(int signo) {
    return ct_is_fault_signal(signo) || signo == ct_self.extra_signal;
}

static bool is_function(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Tells the parent if the body has replaced one of ours, and so may have hidden faults. */
static void check_handlers(void) {
    for (int signo = 1; is_installed && !ct_self.is_traced && signo < NSIG; signo++) {
        struct sigaction now = {0};
        if (is_recorded(signo) && __sigaction(signo, NULL, &now) == 0 &&
            (now.sa_sigaction != on_fault || now.sa_restorer != ct_recorder_restorer))
            ct_self.mailbox->displaced = CT_MARK_SET;
    }
}

static void take_record(ct_record *record) {
    for (int state = CT_RECORD_FREE;
         !atomic_compare_exchange_strong(&record->state, &state, CT_RECORD_WRITING);
         state = CT_RECORD_FREE)
        ct_futex_wait_while(&record->state, state);
}

/* No other handler of ours may interrupt this and wait for the record that it holds. */
static void post(ct_event_kind kind, const siginfo_t *info, const void *context) {
    if (!ct_is_the_child() || ct_self.is_traced)
        return;
    int saved_errno = errno;
    uint64_t mask = ~UINT64_C(0);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &mask, sizeof mask);
    ct_record *record = &ct_self.mailbox->record;
    take_record(record);
    if (kind == CT_EVENT_FAULT)
        check_handlers();
    record->kind = kind;
    record->thread = gettid();
    record->info = *info;
    record->context = (uintptr_t)context;
    record->handler = (uintptr_t)wrapped[info->si_signo].sa_handler;
    ct_registers_from_context(&record->registers, context);
    record->state = CT_RECORD_POSTED;
    ct_futex_wait_while(&record->state, CT_RECORD_POSTED);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    errno = saved_errno;
}

static void post_own_position(ct_event_kind kind) {
    ucontext_t here = {0};
    if (is_installed && !ct_self.is_traced && getcontext(&here) == 0)
        post(kind, &(siginfo_t){0}, &here);
}

void ct_recorder_exiting(void) {
    check_handlers();
    post_own_position(CT_EVENT_EXITING);
}

void ct_recorder_returning(void) {
    check_handlers();
    if (open_handlers)
        post_own_position(CT_EVENT_LEFT);
}

void ct_child_die_by(int signo) {
    if (ct_is_the_child())
        ct_self.mailbox->chose_its_signal = CT_MARK_SET;
    const struct sigaction default_action = {.sa_handler = SIG_DFL};
    __sigaction(signo, &default_action, NULL);
    ct_coverage_save_untraced();
    const uint64_t signals = UINT64_C(1) << (signo - 1);
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &signals, NULL, sizeof signals);
    syscall(SYS_tgkill, getpid(), gettid(), signo);
    for (;;)
        syscall(SYS_exit_group, 128 + signo);
}

static void wrap(int signo) {
    struct sigaction *inner = &wrapped[signo];
    struct sigaction now = {0};
    /* A child's own child may inherit ours. */
    if (__sigaction(signo, NULL, &now) == 0 && now.sa_sigaction != on_fault)
        *inner = now;
    int flags = is_function(inner) ? inner->sa_flags & ~(int)SA_RESETHAND : SA_ONSTACK | SA_RESTART;
    /* The kernel's own layout. */
    struct {
        void (*handler)(int, siginfo_t *, void *);
        unsigned long flags;
        void (*restorer)(void);
        uint64_t mask;
    } outer = {on_fault, (unsigned)flags | SA_SIGINFO | CT_SA_RESTORER, ct_recorder_restorer, 0};
    memcpy(&outer.mask, &inner->sa_mask, sizeof outer.mask);
    syscall(SYS_rt_sigaction, signo, &outer, NULL, sizeof outer.mask);
}

static void call_handler(int signo, siginfo_t *info, void *context) {
    const siginfo_t original = *info;
    const struct sigaction action = wrapped[signo];
    post(CT_EVENT_HANDLER, &original, context);
    if (action.sa_flags & (int)SA_RESETHAND)
        wrapped[signo].sa_handler = SIG_DFL;
    open_handlers++;
    ct_coverage_save_before_handler();
    action.sa_sigaction(signo, info, context);
    open_handlers--;
    post(CT_EVENT_RESUMED, &original, context);
    /* A handler that restores the default action means the next signal to kill. Stay to see it. */
    struct sigaction now = {0};
    if (__sigaction(signo, NULL, &now) == 0 && now.sa_handler == SIG_DFL)
        wrap(signo);
}

/* A handler that the body installed has chained to ours, with arguments that may mean nothing. */
static void pass_on(int signo, siginfo_t *info, void *context) {
    bool has_handler = is_function(&wrapped[signo]);
    if (ct_is_the_child()) {
        ct_self.mailbox->displaced = CT_MARK_SET;
        if (!has_handler)
            ct_self.mailbox->was_chained_to = CT_MARK_SET;
    }
    if (!has_handler)
        ct_child_die_by(signo);
    wrapped[signo].sa_sigaction(signo, info, context);
}

static void on_fault(int signo, siginfo_t *info, void *context) {
    ct_stop_checking_alignment();
    struct sigaction now = {0};
    if (__sigaction(signo, NULL, &now) == 0 &&
        (now.sa_sigaction != on_fault || !(now.sa_flags & SA_SIGINFO))) {
        pass_on(signo, info, context);
        return;
    }
    post(CT_EVENT_FAULT, info, context);
    if (is_function(&wrapped[signo]))
        call_handler(signo, info, context);
    else if (wrapped[signo].sa_handler == SIG_DFL || !ct_is_sent(info->si_code))
        ct_child_die_by(signo);
    else
        post(CT_EVENT_IGNORED, info, context);
}

static void on_where(int signo, siginfo_t *info, void *context) {
    (void)signo;
    post(CT_EVENT_STUCK, info, context);
}

/* For a stack overflow. It is left out if a handler would move onto it, and behave differently. */
static void add_alternate_stack(void) {
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE) ||
        (is_function(&wrapped[SIGSEGV]) && (wrapped[SIGSEGV].sa_flags & SA_ONSTACK)))
        return;
    stack = (stack_t){.ss_sp = ct_self.lent_stack, .ss_size = CT_LENT_STACK_SIZE};
    if (stack.ss_sp)
        sigaltstack(&stack, NULL);
}

void ct_recorder_install(void) {
    for (int signo = 1; signo < NSIG; signo++)
        if (is_recorded(signo))
            wrap(signo);
    add_alternate_stack();
    const struct sigaction where = {.sa_sigaction = on_where, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    __sigaction(CT_SIGNAL_WHERE, &where, NULL);
    is_installed = true;
}
