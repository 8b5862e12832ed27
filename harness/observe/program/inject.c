/* Sends a thread of a ready program into a crasher's stub, and sees what becomes of it. */
#include "observe/program/program.h"

#include "arch/planted.h"
#include "inspect/address_map.h"
#include "inspect/signals.h"
#include "inspect/task.h"
#include "observe/program/stubs.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"
#include "observe/tracer/detour.h"

#include <stdio.h>

#define SURVIVOR_TICK (20 * CT_MILLISECOND)

enum { MOST_POSTPONEMENTS = 250 };

typedef struct {
    enum { AWAITING_VICTIM, AWAITING_FAULT, FAULT_IS_IN, VICTIM_IS_BACK } stage;
    ct_ready_watch readiness;
    ct_detour detour;
    unsigned repeats;
    unsigned postponed;
    int64_t next_tick;
    int64_t quiet_since;
    uintptr_t last_call_sp; /* of a victim that its handler has diverted to other code */
} injector;

static const ct_program_plan *program_of(const ct_subscriber *self) {
    return self->context;
}

static uintptr_t stub_of(const ct_subscriber *self, const ct_stop *stop) {
    return stop->session->seen->stubs +
           (uintptr_t)(program_of(self)->crasher->stub - ct_stubs_start);
}

static void enter_stub(const ct_subscriber *self, ct_stop *stop) {
    const uintptr_t *given = stop->session->mailbox->note.arguments;
    ct_detour_enter(stop, &((injector *)self->state)->detour, stub_of(self, stop), 0,
                    (const uint64_t[6]){(uint64_t)program_of(self)->crasher->signo, given[0],
                                        given[1], given[2], given[3]});
}

static bool calls_libc(const ct_crasher *crasher) {
    return crasher->imports || crasher->stub == ct_stub_calls;
}

/* The mask is the subject's, and stays. Only abort unblocks its signal, and so does its stub. */
static void note_mask(const ct_crasher *crasher, const ct_stop *stop, uint64_t mask) {
    if (crasher->signo == SIGABRT && crasher->code == SI_TKILL)
        ct_ptrace_set_mask(stop->thread->id, mask & ~ct_signal_bit(SIGABRT));
    else if (mask & ct_signal_bit(crasher->signo))
        stop->session->seen->blocked_signal = crasher->signo;
}

static void inject(const ct_subscriber *self, ct_stop *stop) {
    const ct_crasher *crasher = program_of(self)->crasher;
    injector *state = self->state;
    ct_session *session = stop->session;
    ct_thread *victim = stop->thread;
    state->stage = AWAITING_FAULT;
    state->detour = ct_detour_begin(stop);
    session->mailbox->facts.has_handler = ct_has_own_handler(stop, program_of(self)->signo);
    if (!(session->seen->stubs = ct_stubs_map(stop)))
        return;
    ct_disclose(stop, "mapped a page of code at 0x%lx, and sent thread %d (%s) into its %s",
                session->seen->stubs, victim->id, ct_task_read(victim->id).name, crasher->name);
    note_mask(crasher, stop, state->detour.mask);
    if (crasher->address == CT_ADDRESS_NEAR_SP)
        ct_limit_stack(stop);
    if (crasher->signo == SIGSYS && crasher->code > 0)
        ct_disclose(stop, "had that thread set no_new_privs and add a seccomp filter");
    victim->runs_crasher = true;
    victim->state = CT_THREAD_RUNNING;
    enter_stub(self, stop);
    /* A subscriber may give the stub its arguments, or send the thread elsewhere. */
    ct_session_publish(
        stop, (ct_event){CT_EVENT_READY, .process = victim->process, .thread = victim->id});
    if (ct_registers_pc(&stop->registers) == stub_of(self, stop))
        enter_stub(self, stop);
}

/* A busy thread that was interrupted inside malloc could not call it again. */
static bool may_be_allocating(const ct_stop *stop) {
    long call = ct_registers_syscall_number(&stop->registers, stop->thread->id);
    if (call >= 0 || stop->kind == CT_STOP_BREAKPOINT)
        return call == SYS_brk || call == SYS_mmap || call == SYS_munmap || call == SYS_mremap ||
               call == SYS_mprotect || call == SYS_madvise;
    ct_text map = {0};
    ct_address_map_read(&map, stop->thread->id);
    bool is_in_libc = ct_address_map_is_libc(&map, ct_registers_pc(&stop->registers));
    ct_text_free(&map);
    return is_in_libc;
}

/* An interrupt overtakes a fault that has been raised. Delivered in the stub, it would pass for
 * ours. */
static void inject_if_at_rest(const ct_subscriber *self, ct_stop *stop) {
    injector *state = self->state;
    const ct_thread *thread = stop->thread;
    if (thread->id == state->readiness.victim && !thread->handlers.count &&
        thread->state != CT_THREAD_ENTERING && !stop->session->over &&
        !(ct_task_due_signals(thread->id) & ct_fault_signal_mask()) &&
        !(calls_libc(program_of(self)->crasher) && may_be_allocating(stop) &&
          ++state->postponed < MOST_POSTPONEMENTS))
        inject(self, stop);
}

static bool is_in_stubs(const ct_stop *stop, uintptr_t address) {
    return address - stop->session->seen->stubs < (size_t)(ct_stubs_end - ct_stubs_start);
}

/* It may come on a thread that the stub has started. */
static bool is_our_fault(const ct_subscriber *self, const ct_stop *stop) {
    const ct_crasher *crasher = program_of(self)->crasher;
    uintptr_t pc = ct_registers_pc(&stop->registers);
    if (stop->kind != CT_STOP_SIGNAL ||
        !(ct_is_fault_signal(stop->signal.si_signo) || stop->signal.si_signo == crasher->signo))
        return false;
    if (!stop->thread->runs_crasher)
        return crasher->imports && is_in_stubs(stop, pc);
    return is_in_stubs(stop, pc) ||
           (calls_libc(crasher) && stop->signal.si_signo == crasher->signo) ||
           ((uintptr_t)stop->signal.si_addr == pc &&
            is_in_stubs(stop, ct_registers_return_address(&stop->registers, stop->thread->id)));
}

static void become_ready(injector *state, const ct_stop *stop) {
    ct_session *session = stop->session;
    state->stage = FAULT_IS_IN;
    stop->thread->runs_crasher = true;
    session->mailbox->note.target = ct_registers_argument(&stop->registers, 0);
    session->mailbox->ready = CT_MARK_SET;
    ct_session_catch_up(session);
    ct_session_set_timeout(session, session->plan->timeout_ms);
}

static void on_stub_done(const ct_subscriber *self, ct_stop *stop) {
    injector *state = self->state;
    ct_session *session = stop->session;
    if (state->stage == AWAITING_FAULT && session->seen->blocked_signal) {
        become_ready(state, stop); /* a sent signal that waits, and never comes */
    } else if (state->stage == AWAITING_FAULT && calls_libc(program_of(self)->crasher)) {
        ct_session_give_up(session, "the program's C library did not fault where glibc does");
        return;
    } else if (state->stage == AWAITING_FAULT) {
        ct_session_fail(session, CT_NEVER_RAISED, 0);
        return;
    }
    session->mailbox->facts.survived++;
    if (state->repeats++ < program_of(self)->repeats) {
        enter_stub(self, stop);
    } else if (program_of(self)->has_shown_enough) {
        ct_detour_end(stop, &state->detour);
        stop->thread->runs_crasher = false;
        stop->thread->diverted_from = 0;
        state->stage = VICTIM_IS_BACK;
        ct_disclose(stop, "put that thread back where it was, since the program survived");
    } else {
        ct_session_end(session, (ct_end){CT_END_RETURNED, 0});
    }
}

static void await_victim(const ct_subscriber *self, ct_stop *stop) {
    const ct_program_plan *program = program_of(self);
    injector *state = self->state;
    bool *is_new_image = ct_thread_state_of(self, stop->thread);
    bool has_just_execed = *is_new_image && stop->kind == CT_STOP_SYSCALL_EXIT;
    *is_new_image = stop->kind == CT_STOP_EXEC;
    if (has_just_execed)
        stop->session->seen->began_ignoring |=
            ct_task_has_signal(stop->thread->id, "SigIgn", program->crasher->signo);
    for (size_t i = 0; has_just_execed && program->previous && i < CT_FAULT_SIGNAL_COUNT; i++)
        if (!program->signo || program->signo == ct_fault_signals[i])
            ct_stubs_plant(stop, ct_fault_signals[i], program->previous);
    ct_readiness_on_stop(&state->readiness, self, stop, has_just_execed);
    if (stop->kind == CT_STOP_RESTING || stop->kind == CT_STOP_SYSCALL_EXIT)
        inject_if_at_rest(self, stop);
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    injector *state = self->state;
    if (state->stage == AWAITING_VICTIM)
        await_victim(self, stop);
    else if (stop->thread->runs_crasher && ct_stop_is_marked_call(stop, CT_STUB_DONE_MARK))
        on_stub_done(self, stop);
    else if (state->stage == AWAITING_FAULT && is_our_fault(self, stop))
        become_ready(state, stop);
    else if (stop->thread->id == state->readiness.victim && stop->kind == CT_STOP_SYSCALL_ENTRY)
        state->last_call_sp = ct_registers_sp(&stop->registers);
}

static void on_breakpoint(const ct_subscriber *self, ct_stop *stop) {
    injector *state = self->state;
    ct_breakpoint_clear(self, stop, ct_registers_pc(&stop->registers));
    if (state->readiness.ready_process)
        return;
    ct_disclose(stop, "set a breakpoint on %.80s, and took it out when %s reached it",
                program_of(self)->ready.text, ct_task_read(stop->thread->id).name);
    ct_readiness_on_breakpoint(&state->readiness, stop);
    inject_if_at_rest(self, stop);
}

/* A victim that its handler has diverted never comes back to the stub. It has survived once the
 * program is at rest, unless it waits without end in some other place than it did before. */
static bool has_settled_elsewhere(injector *state, const ct_session *session) {
    const ct_thread *victim = ct_threads_find(&session->threads, state->readiness.victim);
    if (!victim || !victim->diverted_from ||
        ct_threads_any_handling(&session->threads, victim->process) ||
        !ct_tree_is_quiet(session, &state->quiet_since))
        return false;
    const ct_syscall call = ct_task_syscall(victim->id);
    return state->last_call_sp == ct_registers_sp(&state->detour.registers) ||
           !(ct_syscall_awaits_signal(&call) || ct_syscall_awaits_thread(&call));
}

/* One that is back, and never did as expected, is better described by that than as a hang. */
static void look_at_survivor(const ct_subscriber *self, ct_session *session, bool is_time_up) {
    const ct_program_plan *program = program_of(self);
    injector *state = self->state;
    if ((session->seen->first_story && session->seen->first_story->end.how) ||
        (state->stage != VICTIM_IS_BACK && !has_settled_elsewhere(state, session)))
        return;
    ct_capture_drain(&session->capture, session->seen);
    if (is_time_up || !program->has_shown_enough || program->has_shown_enough(program->context))
        ct_session_end(session, (ct_end){CT_END_RETURNED, 0});
}

static int64_t on_tick(const ct_subscriber *self, ct_session *session, int64_t now) {
    injector *state = self->state;
    if (now < state->next_tick && now < session->deadline)
        return state->next_tick;
    if (state->stage != AWAITING_VICTIM) {
        look_at_survivor(self, session, now >= session->deadline);
        return state->next_tick = now + SURVIVOR_TICK;
    }
    if (!state->readiness.victim)
        ct_readiness_on_tick(&state->readiness, session);
    /* Again at each tick: any other stop that comes first uses up an interrupt. */
    if (state->readiness.victim)
        ct_ptrace_interrupt(state->readiness.victim);
    return state->next_tick = now + CT_PROGRAM_TICK;
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    const injector *state = self->state;
    (void)session;
    if (state->stage != AWAITING_VICTIM)
        return thread->runs_crasher && !thread->handlers.count;
    return ct_readiness_wants_syscalls(&state->readiness) ||
           *(const bool *)ct_thread_state_of(self, thread);
}

static void on_start(const ct_subscriber *self, ct_session *session) {
    injector *state = self->state;
    state->readiness.wanted = &program_of(self)->ready;
    state->readiness.signo = program_of(self)->crasher->signo;
    if (!ct_task_read(session->child).state)
        ct_session_fail(session, "the fault never went in: " CT_CANNOT_READ, 0);
}

static void on_process_end(const ct_subscriber *self, ct_session *session, pid_t process,
                           ct_end end) {
    const injector *state = self->state;
    if (process == state->readiness.ready_process && !session->seen->first_story)
        ct_session_conclude(session, end);
}

static void on_close(const ct_subscriber *self, ct_session *session) {
    injector *state = self->state;
    ct_observation *seen = session->seen;
    ct_readiness_close(&state->readiness);
    if (program_of(self)->ready.kind == CT_READY_SYMBOL && !state->readiness.has_symbol &&
        seen->end.how != CT_END_ESCAPED)
        ct_observation_fail(seen,
                            seen->unseen & CT_UNSEEN_MEMORY
                                ? "the fault never went in: " CT_CANNOT_READ
                                : "the fault never went in: no module that the program loaded has "
                                  "the function that --ready names, or it is stripped of it",
                            0);
}

ct_subscriber ct_injector(const ct_program_plan *program) {
    return (ct_subscriber){.context = (void *)program,
                           .state_size = sizeof(injector),
                           .thread_state_size = sizeof(bool),
                           .on_start = on_start,
                           .on_stop = on_stop,
                           .on_breakpoint = on_breakpoint,
                           .wants_syscalls = wants_syscalls,
                           .on_process_end = on_process_end,
                           .on_tick = on_tick,
                           .on_close = on_close};
}
