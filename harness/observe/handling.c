#include "observe/handling.h"

#include "base/clock.h"
#include "inspect/memory.h"
#include "inspect/signals.h"
#include "observe/planted.h"

#include <errno.h>
#include <sys/syscall.h>

enum {
    NESTING_LIMIT = 64,
    PERMANENT_REPEAT_LIMIT = 64,
    REPEAT_LIMIT = 1000,
    PATIENCE = 2000, /* system-call stops */
    RESTORER_SIZE = 16,
    UNTIMED_WALKS = 3, /* in timeouts */
};

static ct_event event_of(const ct_stop *stop, const ct_taken_fault *fault, ct_event_kind kind) {
    ct_event event = ct_session_event(stop, kind);
    if (fault) {
        event.fault = fault->serial;
        event.root = fault->root;
        event.signo = fault->signo;
    }
    return event;
}

static void record(ct_stop *stop, const ct_taken_fault *fault, ct_event_kind kind) {
    ct_event event = event_of(stop, fault, kind);
    ct_session_record(stop, &event);
}

ct_event ct_handling_event(const ct_stop *stop, const ct_thread *thread, ct_event_kind kind) {
    return event_of(stop, ct_thread_handling(thread), kind);
}

/* The stack pointer with which a handler's return reaches rt_sigreturn. */
static uintptr_t return_sp(const ct_taken_fault *fault) {
    return fault->entry_sp + sizeof(uintptr_t);
}

static bool seems_still_in(const ct_stop *stop, const ct_taken_fault *fault) {
    uintptr_t sp = ct_registers_sp(&stop->registers);
    if (sp > return_sp(fault))
        return false;
    /* A handler that overflows the alternate stack is a little below it, and has not left. */
    if (fault->stack_low)
        return sp + CT_NEAR_SP_BYTES * (uintptr_t)16 >= fault->stack_low;
    /* After a jump out, calls that go as deep again overwrite the handler's return address. */
    return sp == return_sp(fault) ||
           ct_memory_word(stop->thread, fault->entry_sp) == fault->restorer;
}

/* The walk is not the child's time, but one that faults without end must still time out. */
static ct_frame_presence find_handlers_frame(const ct_stop *stop, const ct_taken_fault *fault) {
    ct_session *session = stop->session;
    int64_t start = ct_now();
    ct_frame_presence frame = ct_callers_find(&session->callers, stop->thread, &stop->registers,
                                              fault->entry_sp, fault->restorer);
    if (frame == CT_FRAME_SHORTAGE)
        ct_session_fail(session, "cannot tell whether a handler has been left", errno);
    int64_t spent = ct_now() - start;
    if (session->time_on_callers < session->timeout_ms * CT_MILLISECOND * UNTIMED_WALKS + CT_SECOND)
        session->deadline += spent;
    session->time_on_callers += spent;
    return frame;
}

/* Deeper calls need not touch the dead frame, and a thread's stack may lie just below its alternate
 * one. Only the chain of callers tells those from a handler that is still running. */
static bool is_still_in(const ct_stop *stop, const ct_taken_fault *fault) {
    uintptr_t sp = ct_registers_sp(&stop->registers);
    if (!seems_still_in(stop, fault))
        return false;
    if (sp == return_sp(fault))
        return ct_registers_pc(&stop->registers) - fault->restorer < RESTORER_SIZE;
    if (fault->stack_low && sp >= fault->stack_low)
        return true;
    ct_frame_presence frame = find_handlers_frame(stop, fault);
    return frame != CT_FRAME_DEAD && !(frame == CT_FRAME_ELSEWHERE && fault->stack_low);
}

static void leave_handlers(ct_stop *stop, ct_thread *thread,
                           bool (*is_in)(const ct_stop *, const ct_taken_fault *)) {
    for (const ct_taken_fault *fault;
         (fault = ct_thread_handling(thread)) && !is_in(stop, fault);) {
        thread->left = *fault;
        thread->patience = PATIENCE;
        thread->handling.count--;
        record(stop, &thread->left, CT_EVENT_LEFT);
    }
}

bool ct_handling_is_exact(const ct_session *session) {
    return session->plan->judges_recoveries || session->plan->is_program;
}

void ct_handling_update(ct_stop *stop, ct_thread *thread) {
    leave_handlers(stop, thread,
                   ct_handling_is_exact(stop->session) ? is_still_in : seems_still_in);
}

static bool is_at(const ct_event *fault, const ct_registers *registers) {
    return fault->at.pc == ct_registers_pc(registers) && fault->sp == ct_registers_sp(registers);
}

/* The same instruction faulting again, or a signal that the handler sent arriving as it returns. */
static bool follows_at_once(const ct_thread *thread, const ct_event *fault) {
    const ct_taken_fault *latest = &thread->latest;
    if (thread->state != CT_THREAD_RESUMED || !is_at(fault, &thread->resumed_with))
        return false;
    return ct_is_sent(fault->code) ||
           (fault->signo == latest->signo && fault->address == latest->address &&
            is_at(fault, &latest->registers));
}

/* When its handler returns, abort restores the default action and raises the signal again. */
static bool is_second_abort(const ct_thread *thread, const ct_event *fault) {
    return fault->signo == SIGABRT && thread->latest.signo == SIGABRT &&
           is_at(fault, &thread->latest.registers);
}

/* The earlier fault that this one follows from, or 0. */
static uint32_t root_of(ct_stop *stop, const ct_thread *thread, const ct_event *fault,
                        const siginfo_t *info) {
    if (ct_thread_handling(thread))
        return ct_thread_handling(thread)->root;
    /* Still entering means that the kernel had no stack for the handler, and raised SIGSEGV. */
    if (thread->state == CT_THREAD_ENTERING || follows_at_once(thread, fault) ||
        is_second_abort(thread, fault))
        return thread->latest.root;
    const ct_thread *sender = ct_is_sent(fault->code) && info->si_pid == thread->process
                                  ? ct_threads_any_handling(&stop->session->threads, info->si_pid)
                                  : NULL;
    return sender ? ct_thread_handling(sender)->root : 0;
}

/* A VM may rightly retry while another thread mends the cause, so alone is part of the proof. */
static bool is_in_a_loop(ct_session *session, ct_thread *thread, const ct_event *fault) {
    bool permanent =
        session->plan->is_program ? thread->is_in_stub : session->plan->faults_are_permanent;
    bool no_progress =
        follows_at_once(thread, fault) &&
        (permanent || (session->is_traced && session->threads.count == 1 &&
                       ct_registers_same(&thread->latest.registers, &thread->resumed_with)));
    /* Retrying is also a way to wait for a thread that is writing the report. */
    bool waits =
        !ct_thread_handling(thread) && ct_threads_any_handling(&session->threads, thread->process);
    thread->repeats = no_progress ? thread->repeats + !waits : 0;
    return thread->repeats >= (permanent ? PERMANENT_REPEAT_LIMIT : REPEAT_LIMIT);
}

static void give_up(ct_stop *stop, ct_ending how, int signo) {
    ct_stop_take_backtrace(stop);
    ct_session_end(stop->session, (ct_end){how, signo});
}

void ct_handling_fault(ct_stop *stop, ct_thread *thread, const siginfo_t *info) {
    ct_handling_update(stop, thread);
    ct_event fault = ct_session_fault(stop, info);
    fault.root = root_of(stop, thread, &fault, info);
    fault.within = ct_thread_handling(thread) ? ct_thread_handling(thread)->serial : 0;
    bool loops = is_in_a_loop(stop->session, thread, &fault);
    ct_registers registers = stop->registers;
    ct_session_record(stop, &fault);
    thread->latest = (ct_taken_fault){.serial = fault.serial,
                                      .root = fault.root,
                                      .signo = fault.signo,
                                      .address = fault.address,
                                      .registers = registers};
    thread->state = CT_THREAD_ENTERING;
    if (loops) {
        give_up(stop, CT_END_FAULT_LOOP, fault.signo);
    } else if (thread->handling.count >= NESTING_LIMIT) {
        give_up(stop, CT_END_RECURSION, fault.signo);
    } else if (ct_is_sent(fault.code) &&
               ct_tracee_action(thread->id, fault.signo) == CT_ACTION_IGNORE) {
        ct_handling_ignored(stop, thread);
    }
}

void ct_handling_ignored(ct_stop *stop, ct_thread *thread) {
    thread->state = CT_THREAD_RUNNING;
    record(stop, &thread->latest, CT_EVENT_IGNORED);
}

void ct_handling_stuck(ct_stop *stop, ct_thread *thread) {
    ct_handling_update(stop, thread);
    record(stop, ct_thread_handling(thread), CT_EVENT_STUCK);
}

void ct_handling_entered(ct_stop *stop, ct_thread *thread) {
    thread->state = CT_THREAD_RUNNING;
    ct_taken_fault *fault = CT_PUSH(&thread->handling);
    if (!fault) {
        ct_session_fail(stop->session, "cannot follow a handler", ENOMEM);
        return;
    }
    *fault = thread->latest;
    fault->entry_sp = ct_registers_sp(&stop->registers);
    fault->restorer = ct_registers_return_address(&stop->registers, thread->id);
    stack_t alternate = {0};
    uintptr_t context = ct_registers_argument(&stop->registers, 2);
    ct_memory_read(thread->id, context + offsetof(ucontext_t, uc_stack), &alternate,
                   sizeof alternate);
    if (fault->entry_sp - (uintptr_t)alternate.ss_sp < alternate.ss_size)
        fault->stack_low = (uintptr_t)alternate.ss_sp;
    record(stop, fault, CT_EVENT_HANDLER);
    ct_watches_arm(stop, thread);
}

/* A sigreturn that matches no followed handler belongs to some other signal. */
static void begin_return(const ct_stop *stop, ct_thread *thread) {
    uintptr_t sp = ct_registers_sp(&stop->registers);
    const ct_taken_fault *fault = ct_thread_handling(thread);
    if (fault && sp == return_sp(fault)) {
        thread->latest = *fault;
        thread->handling.count--;
        thread->state = CT_THREAD_RETURNING;
    } else if (thread->patience && sp == return_sp(&thread->left)) {
        thread->latest = thread->left;
        thread->patience = 0;
        thread->state = CT_THREAD_RETURNING;
    }
}

static void end_return(ct_stop *stop, ct_thread *thread) {
    thread->state = CT_THREAD_RESUMED;
    thread->resumed_with = stop->registers;
    record(stop, &thread->latest, CT_EVENT_RESUMED);
}

void ct_handling_returned(ct_stop *stop, ct_thread *thread, uintptr_t context) {
    ct_stop returning = *stop;
    ct_registers_enter_handler(&returning.registers, 0, context);
    ct_registers_undo_call(&returning.registers, thread->id);
    leave_handlers(&returning, thread, seems_still_in);
    begin_return(&returning, thread);
    if (thread->state == CT_THREAD_RETURNING)
        end_return(stop, thread);
}

static void record_chained(ct_stop *stop, const ct_thread *thread, const ct_syscall *call) {
    ct_event event = ct_handling_event(stop, thread, CT_EVENT_CHAINED);
    event.signo = (int)call->arguments[0];
    siginfo_t info = {0};
    event.has_info =
        ct_memory_read(thread->id, call->arguments[1], &info, sizeof info) == sizeof info &&
        info.si_signo == event.signo;
    event.code = info.si_code;
    event.address = ct_is_sent(info.si_code) ? 0 : (uintptr_t)info.si_addr;
    ucontext_t context = {0};
    ct_registers saved = {0};
    ct_memory_read(thread->id, call->arguments[2], &context, offsetof(ucontext_t, uc_sigmask));
    ct_registers_from_context(&saved, &context);
    event.at = (ct_place){.pc = ct_registers_pc(&saved)};
    ct_tracee_get_mask(thread->id, &event.mask);
    ct_session_record(stop, &event);
}

static bool ends_every_handler(const ct_syscall *call) {
    return call->number == SYS_exit_group || call->number == SYS_execve ||
           call->number == SYS_execveat;
}

void ct_handling_syscall(ct_stop *stop, ct_thread *thread, const ct_syscall *call) {
    thread->patience -= thread->patience > 0;
    thread->syscall_stops -= thread->syscall_stops > 0 && thread->syscall_stops != CT_EVERY_SYSCALL;
    if (!call->is_entry) {
        if (thread->state == CT_THREAD_RETURNING)
            end_return(stop, thread);
        return;
    }
    thread->state = CT_THREAD_RUNNING;
    if (ends_every_handler(call))
        ct_handling_update(stop, thread);
    else
        leave_handlers(stop, thread, seems_still_in);
    if (call->number == SYS_rt_sigreturn)
        begin_return(stop, thread);
    else if (call->number == SYS_getpid && call->arguments[3] == CT_PLANTED_MARK)
        record_chained(stop, thread, call);
}

ct_pace ct_handling_pace(const ct_session *session, const ct_thread *thread) {
    if (thread->state == CT_THREAD_ENTERING || thread->is_stepping)
        return CT_RUN_ONE_STEP;
    bool follow = thread->state != CT_THREAD_RUNNING || thread->handling.count ||
                  thread->patience || thread->syscall_stops || thread->is_in_stub ||
                  ct_program_needs_syscalls(session) ||
                  (session->plan->follows_actions && !session->seen->ready);
    return follow ? CT_RUN_TO_SYSCALL : CT_RUN_FREELY;
}
