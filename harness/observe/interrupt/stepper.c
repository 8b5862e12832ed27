/* A system call is followed and never stepped, since a step changes the signal mask that the call
 * sees. While the signal is blocked only a system call can notice it, so the thread runs on to the
 * next of those. */
#include "observe/interrupt/stepper.h"

#include "base/memory.h"
#include "inspect/address_map.h"
#include "inspect/signals.h"
#include "inspect/task.h"
#include "observe/places.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"

#include <errno.h>
#include <sys/auxv.h>

typedef struct {
    enum { BEFORE_ENTRY, IN_ENTRY, BEFORE_ACTION, STEPPING, COUNTING_HITS, DONE } phase;
    uintptr_t entry_sp;
    uintptr_t return_address;
    size_t count;
    size_t hits_left;
    bool needs_stepping;
    bool is_unchanged; /* since the point before */
    bool is_in_call;
    bool holds_decoder;
} stepper;

void ct_stepping_send(ct_stepping *stepping, ct_stop *stop) {
    const ct_thread *thread = stop->thread;
    stepping->is_sent =
        ct_stop_check(stop, tgkill(thread->process, thread->id, stepping->span.signo) == 0,
                      "cannot send a signal");
    ct_session_set_timeout(stop->session, stop->session->plan->timeout_ms);
}

void ct_stepping_notice_delivery(ct_stepping *stepping, const ct_stop *stop) {
    stepping->is_delivered |= stepping->is_sent && stop->kind == CT_STOP_SIGNAL &&
                              stop->signal.si_signo == stepping->span.signo;
}

static void set_breakpoint(const ct_subscriber *self, ct_session *session, const ct_thread *thread,
                           uintptr_t address) {
    if (!ct_breakpoint_set(self, session, thread, address))
        ct_session_fail(session, "cannot set a breakpoint in the body", errno);
}

static void on_start(const ct_subscriber *self, ct_session *session) {
    const ct_stepping *stepping = self->context;
    stepper *state = self->state;
    state->holds_decoder =
        stepping->span.is_install && stepping->list && ct_instruction_decoder_hold();
    set_breakpoint(self, session, TAILQ_FIRST(&session->threads.list), stepping->span.entry);
}

static void on_close(const ct_subscriber *self, ct_session *session) {
    (void)session;
    if (((stepper *)self->state)->holds_decoder)
        ct_instruction_decoder_release();
}

static void on_breakpoint(const ct_subscriber *self, ct_stop *stop) {
    ct_stepping *stepping = self->context;
    stepper *state = self->state;
    ct_session *session = stop->session;
    if (stop->thread->id != session->child || session->mailbox->ready != CT_MARK_SET)
        return;
    ct_session_set_timeout(session, session->plan->timeout_ms);
    if (state->phase == COUNTING_HITS && --state->hits_left > 0)
        return;
    ct_breakpoints_clear_all(self, stop);
    if (state->phase == COUNTING_HITS) {
        ct_stepping_send(stepping, stop);
        state->phase = DONE;
    } else if (state->phase == BEFORE_ENTRY) {
        state->entry_sp = ct_registers_sp(&stop->registers);
        state->return_address = ct_registers_return_address(&stop->registers, stop->thread->id);
        state->phase = IN_ENTRY;
    }
}

static bool sets_action(const ct_stop *stop, int signo) {
    return stop->kind == CT_STOP_SYSCALL_EXIT && stop->call.number == SYS_rt_sigaction &&
           (int)stop->call.arguments[0] == signo && stop->call.arguments[1];
}

static bool is_heeded(pid_t thread, int signo) {
    bool is_harmless = signo == SIGCHLD || signo == SIGCONT || signo == SIGURG || signo == SIGWINCH;
    return is_harmless ? ct_task_has_signal(thread, "SigCgt", signo)
                       : !ct_task_has_signal(thread, "SigIgn", signo);
}

static void count_hits(const ct_subscriber *self, ct_stop *stop) {
    const ct_stepping *stepping = self->context;
    stepper *state = self->state;
    uintptr_t pc = stepping->known->items[stepping->target - 1].at.pc;
    for (size_t i = state->count - 1; i < stepping->target; i++)
        state->hits_left += stepping->known->items[i].at.pc == pc;
    state->phase = COUNTING_HITS;
    set_breakpoint(self, stop->session, stop->thread, pc);
}

/* The first point may still be under the entry's breakpoint, so hits count from the second. */
static void approach_target(const ct_subscriber *self, ct_stop *stop) {
    ct_stepping *stepping = self->context;
    stepper *state = self->state;
    const ct_point *known = stepping->known ? &stepping->known->items[stepping->target - 1] : NULL;
    if (state->count == stepping->target) {
        state->phase = DONE;
        if (!known || known->at.pc == ct_registers_pc(&stop->registers))
            ct_stepping_send(stepping, stop);
        else
            ct_session_end(stop->session, (ct_end){CT_END_FINISHED, 0});
    } else if (state->count == 2 && known && !known->needs_stepping) {
        count_hits(self, stop);
    }
}

static void list_point(const ct_subscriber *self, ct_stop *stop) {
    ct_stepping *stepping = self->context;
    stepper *state = self->state;
    ct_point *point = CT_PUSH(stepping->list);
    if (!ct_stop_check(stop, point != NULL, "cannot list the points"))
        return;
    *point = (ct_point){ct_stop_here(stop), ct_registers_sp(&stop->registers),
                        .is_settled = state->is_unchanged, .is_like_last = state->is_unchanged,
                        .needs_stepping = state->needs_stepping};
    if (stepping->visit)
        stepping->visit(stepping, stop, point);
    if (point->at.pc == stepping->last_pc)
        state->phase = DONE;
}

static void reach_point(const ct_subscriber *self, ct_stop *stop) {
    ct_stepping *stepping = self->context;
    stepper *state = self->state;
    int signo = stepping->span.signo;
    if (state->count == 0 || sets_action(stop, signo))
        stepping->is_heeded |= is_heeded(stop->thread->id, signo);
    stepping->is_over_limit = ++state->count > stepping->span.limit;
    if (stepping->is_over_limit)
        ct_session_end(stop->session, (ct_end){CT_END_FINISHED, 0});
    else if (stepping->list)
        list_point(self, stop);
    else
        approach_target(self, stop);
}

/* The loader's work to find the function that follows the body is no part of the body. */
static void drop_call_of_exit(ct_stepping *stepping, const ct_stop *stop) {
    ct_points *list = stepping->list;
    uintptr_t after = ct_registers_return_address(&stop->registers, stop->thread->id);
    while (list && list->count && after - list->items[list->count - 1].at.pc > CT_INSTRUCTION_MAX)
        list->count--;
    stepping->last_pc = list && list->count ? list->items[list->count - 1].at.pc : 0;
}

static void change_phase(ct_stepping *stepping, stepper *state, const ct_stop *stop) {
    const ct_span *span = &stepping->span;
    uintptr_t pc = ct_registers_pc(&stop->registers);
    uintptr_t sp = ct_registers_sp(&stop->registers);
    bool has_returned = pc == state->return_address && sp >= state->entry_sp;
    if (state->phase == IN_ENTRY && (has_returned || !span->exit)) {
        state->phase = span->is_install ? BEFORE_ACTION : STEPPING;
    } else if (state->phase == BEFORE_ACTION && sets_action(stop, span->signo)) {
        state->phase = STEPPING;
    } else if (state->phase == STEPPING && (span->exit ? pc == span->exit : has_returned)) {
        state->phase = DONE;
        if (span->exit)
            drop_call_of_exit(stepping, stop);
    }
}

static bool is_between_instructions(const ct_stop *stop) {
    return stop->kind == CT_STOP_STEP || stop->kind == CT_STOP_HANDLER ||
           (stop->kind == CT_STOP_SYSCALL_EXIT &&
            !ct_registers_show_interruption(&stop->registers, stop->thread->id));
}

/* The vDSO reads a clock again if that has ticked meanwhile, so it must be stepped quickly. */
static bool is_in_vdso(const ct_stop *stop) {
    uintptr_t start =
        ct_own_code_start(ct_registers_pc(&stop->registers), stop->session->shared_modules);
    return start && start == getauxval(AT_SYSINFO_EHDR);
}

/* Unless the thread steps, it stops at its next system call. */
static void choose_pace(stepper *state, const ct_stop *stop, bool is_blocked) {
    ct_thread *thread = stop->thread;
    uint8_t bytes[CT_INSTRUCTION_MAX];
    size_t size =
        ct_memory_read(thread->id, ct_registers_pc(&stop->registers), bytes, sizeof bytes);
    thread->wants_step_with_signal = true;
    bool steps =
        !is_blocked && !state->is_in_call && ct_instruction_find_syscall(bytes, size) != bytes;
    thread->wants_step |= steps;
    ct_instruction next;
    state->is_unchanged = steps && state->holds_decoder && !thread->signal_due &&
                          ct_instruction_decode(bytes, size, &next) &&
                          ct_instruction_is_local(&next, &stop->registers);
}

static void before_resume(const ct_subscriber *self, ct_stop *stop) {
    ct_stepping *stepping = self->context;
    stepper *state = self->state;
    ct_session *session = stop->session;
    ct_stepping_notice_delivery(stepping, stop);
    if (stop->thread->id != session->child || session->over || state->phase == BEFORE_ENTRY ||
        state->phase >= COUNTING_HITS)
        return;
    if (stop->kind == CT_STOP_EXEC || stop->kind == CT_STOP_EXITING) {
        state->phase = DONE;
        return;
    }
    bool has_moved = is_between_instructions(stop) || state->phase == IN_ENTRY;
    state->is_in_call = !has_moved && (state->is_in_call || stop->kind == CT_STOP_SYSCALL_ENTRY);
    if (has_moved)
        change_phase(stepping, state, stop);
    uint64_t mask = state->phase == STEPPING ? ct_ptrace_mask(stop->thread->id) : 0;
    bool is_blocked = mask & ct_signal_bit(stepping->span.signo);
    /* A breakpoint that is hit while SIGTRAP is blocked costs the child its handler for that. */
    state->needs_stepping |=
        is_blocked || (mask & ct_signal_bit(SIGTRAP)) || stop->thread->signal_due;
    if (has_moved && state->phase == STEPPING) {
        if (!is_in_vdso(stop))
            reach_point(self, stop);
        ct_session_set_timeout(session, session->plan->timeout_ms);
    }
    if (state->phase == IN_ENTRY || state->phase == STEPPING)
        choose_pace(state, stop, is_blocked);
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    const stepper *state = self->state;
    return thread->id == session->child && state->phase > BEFORE_ENTRY &&
           state->phase < COUNTING_HITS;
}

ct_subscriber ct_stepper(ct_stepping *stepping) {
    return (ct_subscriber){.context = stepping,
                           .state_size = sizeof(stepper),
                           .on_start = on_start,
                           .on_breakpoint = on_breakpoint,
                           .before_resume = before_resume,
                           .wants_syscalls = wants_syscalls,
                           .on_close = on_close};
}
