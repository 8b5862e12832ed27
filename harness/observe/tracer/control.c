#include "observe/tracer/control.h"

#include "base/memory.h"
#include "inspect/signals.h"
#include "inspect/task.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#define BETWEEN_LOOKS (10 * CT_MILLISECOND)
#define TIME_TO_STOP (10 * CT_SECOND)

bool ct_stop_check(const ct_stop *stop, bool is_done, const char *what) {
    if (!is_done && errno != ESRCH)
        ct_session_fail(stop->session, what, errno);
    return is_done;
}

bool ct_stop_open(ct_stop *stop, ct_session *session, ct_thread *thread, ct_stop_kind kind) {
    *stop = (ct_stop){.session = session, .thread = thread, .kind = kind};
    ct_unpin(&thread->pin, thread->id);
    ct_registers_note_call(&stop->registers, &thread->call);
    return ct_ptrace_get_registers(thread->id, &stop->registers);
}

/* The thread leaves for an interrupt's stop, which comes before it runs anything. */
void ct_stop_reveal_registers(ct_stop *stop) {
    if (!CT_SYSCALL_STOPS_HIDE_A_REGISTER)
        return;
    pid_t thread = stop->thread->id;
    ct_registers registers;
    ct_stop_kind kind;
    if (!ct_ptrace_is_at_syscall(thread) || !ct_ptrace_get_registers(thread, &registers))
        return;
    ct_registers_skip_syscall(&registers);
    if (ct_ptrace_set_registers(thread, &registers) && ct_ptrace_interrupt(thread) &&
        ct_ptrace_resume(thread, CT_RUN_FREELY, 0) &&
        ct_thread_await(stop->session, stop->thread, ct_now() + TIME_TO_STOP, &kind) &&
        waitpid(thread, NULL, WNOHANG | (int)__WALL) > 0 &&
        ct_ptrace_get_registers(thread, &registers))
        ct_registers_reveal(&stop->registers, &registers);
}

void ct_stop_set_registers(ct_stop *stop, const ct_registers *registers) {
    stop->registers = *registers;
    ct_stop_check(stop, ct_ptrace_set_registers(stop->thread->id, registers),
                  "cannot set the registers");
}

void ct_stop_set_pc(ct_stop *stop, uintptr_t pc) {
    ct_registers registers = stop->registers;
    ct_registers_set_pc(&registers, pc);
    ct_stop_set_registers(stop, &registers);
}

void ct_stop_write(const ct_stop *stop, uintptr_t address, const void *bytes, size_t size) {
    ct_stop_check(stop, ct_ptrace_write(stop->thread->id, address, bytes, size),
                  "cannot write to the child");
}

bool ct_stop_signal_is_fatal(const ct_stop *stop, int signo) {
    if (stop->session->seen->is_recorded)
        return stop->session->mailbox->record.handler == (uintptr_t)SIG_DFL;
    return !ct_task_has_signal(stop->thread->id, "SigCgt", signo) &&
           !ct_task_has_signal(stop->thread->id, "SigIgn", signo);
}

bool ct_thread_wants_syscalls(const ct_session *session, const ct_thread *thread) {
    for (size_t i = 0; i < session->subscribers.count; i++) {
        const ct_subscriber *subscriber = &session->subscribers.items[i];
        if (subscriber->wants_syscalls && subscriber->wants_syscalls(subscriber, session, thread))
            return true;
    }
    return false;
}

static bool set_hardware_breakpoints(const ct_thread *thread, const ct_hardware_breakpoints *all) {
    return ct_ptrace_set_register_set(thread->id, CT_HARDWARE_BREAKPOINT_SET, all, sizeof *all);
}

/* Unlike those in memory, these breakpoints stop no other thread. */
static bool break_after_atomic_sequence(ct_thread *thread) {
    ct_registers registers;
    if (!CT_LONGEST_ATOMIC_SEQUENCE || thread->signal_due ||
        !ct_ptrace_get_registers(thread->id, &registers))
        return false;
    uintptr_t pc = ct_registers_pc(&registers);
    uint8_t code[CT_LONGEST_ATOMIC_SEQUENCE + 1];
    ct_hardware_breakpoints exits;
    size_t size = ct_memory_read(thread->id, pc, code, CT_LONGEST_ATOMIC_SEQUENCE);
    return ct_atomic_sequence_exits(code, size, pc, &thread->has_failed_atomic, &exits) &&
           set_hardware_breakpoints(thread, &exits);
}

/* A step ends in a SIGTRAP, which would cost the child its handler if that signal were blocked. */
static ct_pace begin_step(ct_thread *thread) {
    uint64_t mask = ct_ptrace_mask(thread->id);
    thread->is_stepping = true;
    thread->step_unblocked_trap = !thread->signal_due && (mask & ct_signal_bit(SIGTRAP));
    if (thread->step_unblocked_trap)
        ct_ptrace_set_mask(thread->id, mask & ~ct_signal_bit(SIGTRAP));
    thread->has_hardware_breakpoints = break_after_atomic_sequence(thread);
    return thread->has_hardware_breakpoints ? CT_RUN_TO_SYSCALL : CT_RUN_ONE_STEP;
}

bool ct_thread_end_step(ct_thread *thread) {
    bool was_stepping = thread->is_stepping;
    if (was_stepping && thread->step_unblocked_trap)
        ct_ptrace_set_mask(thread->id, ct_ptrace_mask(thread->id) | ct_signal_bit(SIGTRAP));
    if (thread->has_hardware_breakpoints)
        set_hardware_breakpoints(thread, &(ct_hardware_breakpoints){0});
    thread->is_stepping = thread->has_hardware_breakpoints = false;
    return was_stepping;
}

void ct_thread_resume(const ct_session *session, ct_thread *thread) {
    ct_pace pace = CT_RUN_ONE_STEP;
    /* A signal that is delivered with a step stops the thread on its handler's first instruction.
     */
    if (thread->state != CT_THREAD_ENTERING &&
        (thread->signal_due ? thread->wants_step_with_signal : thread->wants_step))
        pace = begin_step(thread);
    else if (thread->state != CT_THREAD_ENTERING)
        pace = ct_thread_wants_syscalls(session, thread) ? CT_RUN_TO_SYSCALL : CT_RUN_FREELY;
    if (pace == CT_RUN_ONE_STEP && session->threads.count == 1)
        ct_pin_here(&thread->pin, thread->id);
    ct_ptrace_resume(thread->id, pace, thread->signal_due);
    thread->wants_step = thread->wants_step_with_signal = false;
    thread->signal_due = 0;
}

void ct_thread_release(const ct_stop *stop, ct_thread *thread) {
    bool was_held = thread->is_held;
    thread->is_held = false;
    if (was_held && thread != stop->thread)
        ct_thread_resume(stop->session, thread);
}

ct_stop_kind ct_stop_kind_of(int wait_status) {
    switch (wait_status >> 16) {
    case 0:
        return WSTOPSIG(wait_status) == (SIGTRAP | 0x80) ? CT_STOP_SYSCALL_ENTRY : CT_STOP_SIGNAL;
    case PTRACE_EVENT_STOP:
        return WSTOPSIG(wait_status) == SIGTRAP ? CT_STOP_RESTING : CT_STOP_GROUP;
    case PTRACE_EVENT_EXEC:
        return CT_STOP_EXEC;
    case PTRACE_EVENT_EXIT:
        return CT_STOP_EXITING;
    default:
        return CT_STOP_CREATING;
    }
}

/* A leader that has died before its threads never reports, so its state is looked up as well. */
bool ct_thread_await(ct_session *session, const ct_thread *thread, int64_t until,
                     ct_stop_kind *kind) {
    const int peek = WSTOPPED | WEXITED | WNOHANG | WNOWAIT | (int)__WALL;
    ct_waiter_expect_more(&session->waiter);
    siginfo_t news = {0};
    while (waitid(P_PID, (id_t)thread->id, &news, peek) == 0 && !news.si_pid) {
        if (ct_waiter_spin(&session->waiter))
            continue;
        if (session->over || ct_task_read(thread->id).state == 'Z')
            break;
        errno = ETIMEDOUT;
        if (ct_now() >= until)
            return false;
        ct_session_pause(session, MIN(until, ct_now() + BETWEEN_LOOKS));
    }
    *kind = ct_stop_kind_of(W_STOPCODE(news.si_status));
    errno = ESRCH;
    return news.si_pid && news.si_code == CLD_TRAPPED && *kind != CT_STOP_EXITING;
}
