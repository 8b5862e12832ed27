/* A crash reporter such as Breakpad or Crashpad attaches to the crashed process, and a thread can
 * have only one tracer. So a thread is lent to whoever in the tree asks for it, and is taken back
 * when that one detaches or ends. It keeps its record meanwhile, and its story goes on. */
#include "observe/subscribers/subscribers.h"

#include "inspect/task.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"
#include "observe/tracer/detached_processes.h"

#include <sched.h>
#include <sys/param.h>
#include <sys/ptrace.h>

/* A handler clones its reporter within so many system-call stops. In a death test, and once a fault
 * has become routine, only those that are followed in every handler are looked at. */
enum { EARLY_STOPS = 512, ROUTINE = 16 };
#define BETWEEN_LOOKS (4 * CT_MILLISECOND)

typedef struct {
    enum { OURS, ASKED_FOR, LENT } loan;
    pid_t borrower;         /* the thread that asked */
    uintptr_t last_pc;      /* of its latest fault */
    unsigned same_faults;   /* in a row there */
    unsigned suspect_stops; /* likewise, of a process that is new or has seen another fault */
    unsigned early_stops;   /* that are left */
    pid_t wanted;           /* it is held until this thread has been let go of */
    bool is_just_back;      /* it has not stopped since it was taken back */
    bool is_followed;       /* it was last resumed so, as one that may be a reporter */
} member;

static member *member_of(const ct_subscriber *self, const ct_thread *thread) {
    return ct_thread_state_of(self, thread);
}

static bool is_lent_to(const ct_subscriber *self, const ct_thread *thread, pid_t borrower) {
    return member_of(self, thread)->loan == LENT && member_of(self, thread)->borrower == borrower;
}

/* A parent must also be heard learning how a lent child ended. */
static bool may_be_reporter(const ct_subscriber *self, const ct_session *session,
                            const ct_thread *thread) {
    CT_EACH_THREAD (other, &session->threads)
        if (other->process != thread->process &&
            (other->handlers.count || member_of(self, other)->loan))
            return true;
    return member_of(self, thread)->suspect_stops ||
           ((const ct_detached_processes *)self->state)->others.count;
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    /* It got out of its handler between the reporter's detaching and our attaching. */
    if (event->kind == CT_EVENT_LEFT && member_of(self, stop->thread)->is_just_back) {
        stop->session->seen->unseen |= CT_UNSEEN_WHILE_LENT;
        if (stop->kind == CT_STOP_EXITING)
            ct_story_find(event->fault->story, event->fault->serial)->outcome = CT_FATAL;
    }
    if (event->kind != CT_EVENT_HANDLER || stop->session->seen->facts.is_built_in)
        return;
    member *state = member_of(self, stop->thread);
    state->same_faults = event->fault->at.pc == state->last_pc ? state->same_faults + 1 : 0;
    state->last_pc = event->fault->at.pc;
    state->early_stops =
        stop->session->plan->whole_tree && state->same_faults < ROUTINE ? EARLY_STOPS : 0;
    CT_EACH_THREAD (thread, &stop->session->threads) {
        member *other = member_of(self, thread);
        if (thread->process == event->process)
            continue;
        other->suspect_stops = state->early_stops;
        other->is_followed = other->is_followed || ct_ptrace_interrupt(thread->id);
    }
}

static void take_back(const ct_subscriber *self, ct_session *session, ct_thread *thread) {
    if (!ct_ptrace_seize(thread->id, true)) {
        session->seen->unseen |= CT_UNSEEN_WHILE_LENT;
        return;
    }
    ct_ptrace_interrupt(thread->id);
    thread->exit_stop = CT_EXIT_STOP_ON;
    thread->is_held = false;
    *member_of(self, thread) = (member){.early_stops = EARLY_STOPS, .is_just_back = true};
    if (thread->id == thread->process)
        ct_detached_remove(self->state, session, thread->process);
    CT_EACH_THREAD (other, &session->threads)
        if (other->process == thread->process && member_of(self, other)->loan == LENT)
            return;
    ct_breakpoints_put_back(session, thread);
}

static void lend(const ct_subscriber *self, ct_stop *stop) {
    ct_thread *thread = stop->thread;
    ct_breakpoints_lift(stop);
    if (!ct_thread_let_go(thread))
        return;
    member_of(self, thread)->loan = LENT;
    thread->is_held = true; /* so that the tracer leaves it alone */
    if (thread->id == thread->process)
        ct_detached_add(self->state, stop->session, thread->process);
}

static bool is_attach(const ct_syscall *call) {
    return call->arguments[0] == PTRACE_ATTACH || call->arguments[0] == PTRACE_SEIZE;
}

static void on_request(const ct_subscriber *self, ct_stop *stop) {
    pid_t id = (pid_t)stop->call.arguments[1];
    const ct_thread *target = ct_threads_find(&stop->session->threads, id);
    if (stop->call.arguments[0] == PTRACE_TRACEME) {
        lend(self, stop); /* a debugger first tries out ptrace on a child of its own */
    } else if (is_attach(&stop->call) && !(target && target->process == stop->thread->process) &&
               ct_task_read(id).state != 'Z' && ct_ptrace_interrupt(id)) {
        member_of(self, stop->thread)->wanted = id;
        stop->thread->is_held = true;
    }
}

static void on_answer(const ct_subscriber *self, ct_stop *stop) {
    uint64_t request = stop->call.arguments[0];
    ct_thread *target = ct_threads_find(&stop->session->threads, (pid_t)stop->call.arguments[1]);
    if (!target || !is_lent_to(self, target, stop->thread->id))
        return;
    bool has_failed = ct_registers_result(&stop->registers) != 0;
    if (has_failed ? is_attach(&stop->call) : request == PTRACE_DETACH)
        take_back(self, stop->session, target);
    else if (request == PTRACE_CONT || request == PTRACE_SYSCALL)
        stop->session->seen->unseen |= CT_UNSEEN_WHILE_LENT;
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    member *state = member_of(self, stop->thread);
    CT_EACH_THREAD (asker, &stop->session->threads)
        if (member_of(self, asker)->wanted == stop->thread->id)
            *state = (member){.loan = ASKED_FOR, .borrower = asker->id};
    ct_detached_on_stop(self->state, stop);
    /* A report may also be made after the handler, or with no signal at all. */
    if (stop->is_first && stop->thread->id == stop->thread->process &&
        stop->session->plan->whole_tree)
        state->suspect_stops = EARLY_STOPS;
    if (stop->kind != CT_STOP_SYSCALL_ENTRY && stop->kind != CT_STOP_SYSCALL_EXIT)
        return;
    state->early_stops -= state->early_stops > 0;
    state->suspect_stops -= state->suspect_stops > 0;
    if (stop->call.number == SYS_ptrace) {
        (stop->kind == CT_STOP_SYSCALL_ENTRY ? on_request : on_answer)(self, stop);
    } else if (stop->kind == CT_STOP_SYSCALL_ENTRY && stop->call.number == SYS_clone &&
               (stop->call.arguments[0] & CLONE_UNTRACED) && stop->thread->handlers.count) {
        /* Or its request would not be heard. */
        ct_registers registers = stop->registers;
        ct_registers_set_first_argument(&registers,
                                        stop->call.arguments[0] & ~(uint64_t)CLONE_UNTRACED);
        ct_stop_set_registers(stop, &registers);
    }
}

/* A borrower's exit detaches it. Its parent, the handler, hears of that only once we have reaped
 * it, so the threads are taken back first. */
static void see_borrower_out(const ct_subscriber *self, ct_stop *stop) {
    ct_thread *borrower = stop->thread;
    ct_stop_kind kind;
    CT_EACH_THREAD (thread, &stop->session->threads) {
        if (!is_lent_to(self, thread, borrower->id))
            continue;
        if (!borrower->is_held && ct_ptrace_stop_at_exit(borrower->id, false)) {
            borrower->is_held = ct_ptrace_resume(borrower->id, CT_RUN_FREELY, 0);
            ct_thread_await(stop->session, borrower, stop->session->deadline, &kind);
        }
        take_back(self, stop->session, thread);
    }
}

/* It leaves only from rest, so that no other subscriber is in the midst of something with it. */
static void before_resume(const ct_subscriber *self, ct_stop *stop) {
    ct_thread *thread = stop->thread;
    member *state = member_of(self, thread);
    state->is_followed = may_be_reporter(self, stop->session, thread);
    state->is_just_back = false;
    if (stop->kind == CT_STOP_SYSCALL_ENTRY &&
        (stop->call.number == SYS_exit || stop->call.number == SYS_exit_group))
        see_borrower_out(self, stop);
    if (state->loan != ASKED_FOR)
        return;
    if (stop->kind == CT_STOP_RESTING || stop->kind == CT_STOP_GROUP)
        lend(self, stop);
    else
        ct_ptrace_interrupt(thread->id);
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    const member *state = member_of(self, thread);
    return state->loan || (state->early_stops && thread->handlers.count) ||
           may_be_reporter(self, session, thread);
}

/* A new thread may not have had its first stop yet. */
static bool is_available(const ct_subscriber *self, const ct_session *session, pid_t id) {
    const ct_thread *thread = ct_threads_find(&session->threads, id);
    if (strchr("ZX", ct_task_read(id).state))
        return true;
    return thread ? member_of(self, thread)->loan == LENT : !ct_ptrace_interrupt(id);
}

static int64_t on_tick(const ct_subscriber *self, ct_session *session, int64_t now) {
    int64_t next = CT_NEVER;
    for (ct_thread *thread = TAILQ_FIRST(&session->threads.list), *after; thread; thread = after) {
        after = TAILQ_NEXT(thread, neighbours);
        member *state = member_of(self, thread);
        if (state->wanted && is_available(self, session, state->wanted)) {
            state->wanted = 0;
            ct_thread_release(&(ct_stop){.session = session}, thread);
        }
        if (state->loan != LENT)
            continue;
        next = now + BETWEEN_LOOKS;
        if (strchr("ZX", ct_task_read(thread->id).state))
            ct_threads_remove(&session->threads, thread);
        else if (state->borrower && !ct_threads_find(&session->threads, state->borrower))
            take_back(self, session, thread);
    }
    int64_t next_poll = ct_detached_poll(self->state, session, now);
    return MIN(next, next_poll);
}

static void on_close(const ct_subscriber *self, ct_session *session) {
    ct_detached_close(self->state, session);
}

ct_subscriber ct_thread_lender(void) {
    return (ct_subscriber){.state_size = sizeof(ct_detached_processes),
                           .thread_state_size = sizeof(member),
                           .on_stop = on_stop,
                           .on_event = on_event,
                           .before_resume = before_resume,
                           .wants_syscalls = wants_syscalls,

                           .on_tick = on_tick,
                           .on_close = on_close};
}
