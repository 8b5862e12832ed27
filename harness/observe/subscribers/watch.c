#include "observe/subscribers/watch.h"

#include "observe/faults/faults.h"
#include "observe/places.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"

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
    if (ct_stop_check(stop, added != NULL, "cannot watch a function"))
        *added = function;
}

static bool is_watched(const ct_watch *watch, const ct_stop *stop) {
    const ct_taken_fault *taken = ct_thread_handling(stop->thread);
    return taken && stop->thread->process == watch->process &&
           (!watch->only_first_story || taken->story == stop->session->seen->first_story);
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    ct_watch *watch = self->context;
    const ct_thread *thread = stop->thread;
    if (event->kind != CT_EVENT_HANDLER || stop->session->seen->is_recorded ||
        !is_watched(watch, stop))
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
}

static void record_call(ct_stop *stop, ct_watched *function) {
    const ct_thread *thread = stop->thread;
    const ct_taken_fault *taken = ct_thread_handling(thread);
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
    bool counts = is_watched(watch, stop) &&
                  !(function->is_ignored && function->is_ignored(thread->id, &stop->registers));
    function->hits += counts;
    function->is_set = function->hits < HIT_LIMIT &&
                       ct_threads_any_handling(&stop->session->threads, thread->process);
    if (!function->is_set)
        ct_breakpoint_clear(self, stop, address);
    if (counts)
        record_call(stop, function);
}

/* An exec takes the breakpoints with it. */
static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    ct_watch *watch = self->context;
    if (stop->kind == CT_STOP_EXEC && stop->thread->process == watch->process)
        watch->process = 0;
}

ct_subscriber ct_call_watcher(ct_watch *watch) {
    return (ct_subscriber){
        .context = watch, .on_stop = on_stop, .on_breakpoint = on_breakpoint, .on_event = on_event};
}
