#include "observe/subscribers/watch.h"

#include "inspect/task.h"
#include "inspect/waits.h"
#include "observe/faults/faults.h"
#include "observe/places.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"

#include <errno.h>

#define LONGEST_OWN_WORK (200 * CT_MILLISECOND)
#define LONGEST_SETTLING (100 * CT_MILLISECOND)
#define BETWEEN_LOOKS (2 * CT_MILLISECOND)

/* Enough to learn who calls a function, without stopping for each of a million allocations. */
enum { HIT_LIMIT = 32, CALLS_IN_A_STORY = 8192 };

ct_watched *ct_watch_find(const ct_watch *watch, uintptr_t address) {
    CT_EACH (function, &watch->functions)
        if (function->address == address)
            return function;
    return NULL;
}

void ct_watch_add(ct_watch *watch, const ct_stop *stop, ct_watched function) {
    if (watch->process != stop->thread->process)
        watch->functions.count = 0;
    watch->process = stop->thread->process;
    if (ct_watch_find(watch, function.address))
        return;
    ct_watched *added = CT_PUSH(&watch->functions);
    if (added)
        *added = function;
    else
        ct_session_fail(stop->session, "cannot watch a function", ENOMEM);
}

/* Of a thread that a handler has woken. It is held at its first watched call, which
 * counts only if the handler turns out to wait: to return and leave the work to it is safe. */
typedef struct {
    pid_t waker;
    uint32_t fault; /* the serial of the one that the waker was handling */
    enum { HELPER_WOKEN, HELPER_HELD, HELPER_AWAITED } stage;
    int64_t wakers_cpu_time;
    int64_t settles_by; /* of a handler's own thread: it is held until the others sleep, or then */
} helper;

static bool counts(const ct_watch *watch, const ct_session *session, const ct_story *story) {
    return !watch->only_first_story || story == session->seen->first_story ||
           (!story->is_provoked && !story->is_aftermath &&
            ct_story_root(story)->signo == watch->audited_signal);
}

/* The fault that the thread is handling, if its calls count. */
static const ct_taken_fault *watched_fault(const ct_watch *watch, const ct_session *session,
                                           const ct_thread *thread) {
    const ct_taken_fault *taken = thread ? ct_thread_handling(thread) : NULL;
    return taken && thread->process == watch->process && counts(watch, session, taken->story)
               ? taken
               : NULL;
}

/* The fault that the thread was woken for, while its handler still runs. */
static const ct_taken_fault *served_fault(const ct_subscriber *self, const ct_session *session,
                                          const ct_thread *thread) {
    const helper *state = ct_thread_state_of(self, thread);
    const ct_thread *waker = ct_threads_find(&session->threads, state->waker);
    return waker && waker->handlers.count && waker->handlers.items[0].serial == state->fault
               ? watched_fault(self->context, session, waker)
               : NULL;
}

static bool do_others_sleep(const ct_session *session, const ct_thread *thread) {
    uint64_t sleepers = 0;
    CT_EACH_THREAD (other, &session->threads)
        sleepers += other->process == thread->process && ct_task_read(other->id).state == 'S';
    return sleepers + 1 >= ct_task_status(thread->id, "Threads", 10);
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    ct_watch *watch = self->context;
    const ct_thread *thread = stop->thread;
    if (event->kind != CT_EVENT_HANDLER || stop->session->seen->is_recorded ||
        !watched_fault(watch, stop->session, thread))
        return;
    int handled = thread->handlers.items[0].signo;
    CT_EACH (function, &watch->functions) {
        function->hits = thread->handlers.count == 1 ? 0 : function->hits;
        if (!function->is_set || handled != watch->handled)
            function->is_set = ct_stop_check(
                stop, ct_breakpoint_set(self, stop->session, thread, function->address),
                "cannot set a breakpoint in the child");
    }
    watch->handled = handled;
    /* A wake shows only on a thread that sleeps, and one that was just started may not yet. */
    if (watch->audited_signal && event->fault == ct_first_fault(stop->session->seen) &&
        !do_others_sleep(stop->session, thread)) {
        ((helper *)ct_thread_state_of(self, thread))->settles_by = ct_now() + LONGEST_SETTLING;
        stop->thread->is_held = true;
    }
}

static void record_call(ct_stop *stop, const ct_taken_fault *taken, ct_watched *function) {
    const ct_thread *thread = stop->thread;
    ct_story *story = taken->story;
    if ((function->was_reached && story->calls.count >= CALLS_IN_A_STORY) ||
        !ct_session_catch_up(stop->session))
        return;
    ct_call *call = CT_PUSH(&story->calls);
    if (!ct_stop_check(stop, call != NULL, "cannot record a call"))
        return;
    *call = (ct_call){++stop->session->seen->last_serial, thread->id, ct_stop_here(stop),
                      .name = function->name};
    uintptr_t caller = ct_registers_return_address(&stop->registers, thread->id);
    if (caller != taken->frame.restorer)
        call->caller = ct_stop_place(stop, caller, true);
    story->is_kept |= !function->was_reached;
    function->was_reached = true;
    ct_session_publish(stop, (ct_event){CT_EVENT_CALL, call->serial, thread->process, thread->id,
                                        call->at, .call = call});
}

static void on_breakpoint(const ct_subscriber *self, ct_stop *stop) {
    const ct_watch *watch = self->context;
    const ct_thread *thread = stop->thread;
    uintptr_t address = ct_registers_pc(&stop->registers);
    ct_watched *function = thread->process == watch->process ? ct_watch_find(watch, address) : NULL;
    if (!function)
        return;
    ct_faults_notice_jumps(stop, stop->session->plan->judges_recoveries);
    const ct_taken_fault *own = watched_fault(watch, stop->session, thread);
    const ct_taken_fault *taken = own ?: served_fault(self, stop->session, thread);
    /* A handler's tail call only seems to come from the C library. */
    if (taken && function->is_ignored &&
        ct_registers_return_address(&stop->registers, thread->id) != taken->frame.restorer &&
        function->is_ignored(thread->id, &stop->registers))
        taken = NULL;
    helper *state = ct_thread_state_of(self, thread);
    if (taken && !own && state->stage != HELPER_AWAITED) {
        state->stage = HELPER_HELD;
        state->wakers_cpu_time = ct_task_read(state->waker).cpu_time;
        stop->thread->is_held = true;
        return;
    }
    function->hits += taken != NULL;
    function->is_set = function->hits < HIT_LIMIT &&
                       ct_threads_any_handling(&stop->session->threads, thread->process);
    if (!function->is_set)
        ct_breakpoint_clear(self, stop, address);
    if (taken)
        record_call(stop, taken, function);
}

static void enlist(const ct_subscriber *self, const ct_stop *stop, const ct_thread *thread) {
    if (thread != stop->thread && thread->process == stop->thread->process && !thread->is_held &&
        !served_fault(self, stop->session, thread))
        *(helper *)ct_thread_state_of(self, thread) = (helper){
            stop->thread->id, stop->thread->handlers.items[0].serial, .stage = HELPER_WOKEN};
}

static bool seeks_helpers(const ct_subscriber *self, const ct_session *session,
                          const ct_thread *thread) {
    const ct_watch *watch = self->context;
    const ct_taken_fault *taken = watched_fault(watch, session, thread);
    return watch->audited_signal && taken && !taken->story->calls.count && watch->functions.count &&
           session->threads.count > 1;
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    ct_watch *watch = self->context;
    /* An exec takes the breakpoints with it. */
    if (stop->kind == CT_STOP_EXEC && stop->thread->process == watch->process)
        watch->process = 0;
    if (stop->kind != CT_STOP_SYSCALL_ENTRY || !ct_call_may_wake(&stop->call) ||
        !seeks_helpers(self, stop->session, stop->thread))
        return;
    CT_EACH_THREAD (thread, &stop->session->threads)
        if (ct_call_wakes(&stop->call, thread->id))
            enlist(self, stop, thread);
}

/* A handler waits by sleeping, or by spinning for longer than any work of its own would take. */
static bool stays_held(const ct_subscriber *self, const ct_session *session,
                       const ct_thread *thread, int64_t now) {
    const helper *state = ct_thread_state_of(self, thread);
    if (state->settles_by)
        return now < state->settles_by && !do_others_sleep(session, thread);
    const ct_task waker = ct_task_read(state->waker);
    return served_fault(self, session, thread) && waker.state != 'S' &&
           waker.cpu_time - state->wakers_cpu_time < LONGEST_OWN_WORK;
}

static int64_t release_threads(const ct_subscriber *self, ct_session *session, int64_t now) {
    int64_t next = CT_NEVER;
    CT_EACH_THREAD (thread, &session->threads) {
        helper *state = ct_thread_state_of(self, thread);
        if (state->stage != HELPER_HELD && !state->settles_by)
            continue;
        if (stays_held(self, session, thread, now)) {
            next = now + BETWEEN_LOOKS;
            continue;
        }
        state->stage = HELPER_AWAITED;
        state->settles_by = 0;
        thread->is_held = false;
        ct_thread_resume(session, thread);
    }
    return next;
}

ct_subscriber ct_call_watcher(ct_watch *watch) {
    return (ct_subscriber){.context = watch,
                           .thread_state_size = sizeof(helper),
                           .on_stop = on_stop,
                           .on_breakpoint = on_breakpoint,
                           .on_event = on_event,
                           .wants_syscalls = seeks_helpers,
                           .on_tick = release_threads};
}
