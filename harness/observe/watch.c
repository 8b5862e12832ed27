#include "observe/watch.h"

#include "inspect/memory.h"
#include "observe/breakpoint.h"
#include "observe/handling.h"

#include <errno.h>

/* Enough to learn who calls a function, without stopping for each of a million allocations. */
enum { HIT_LIMIT = 32 };

static ct_watch *find(ct_watches *watches, uintptr_t function) {
    CT_EACH (watch, &watches->list)
        if (watch->function == function)
            return watch;
    return NULL;
}

void ct_stop_watch(ct_stop *stop, uintptr_t function) {
    ct_watches *watches = &stop->session->watches;
    ct_watch *watch = find(watches, function);
    uint8_t original = 0;
    /* A forked process has the same code there, perhaps with the breakpoint in it already. */
    if (watch && watch->owner) {
        watch->owner = stop->process;
        return;
    }
    /* What cannot be read cannot be called. */
    if (!stop->session->is_traced || !ct_memory_read(stop->thread, function, &original, 1))
        return;
    watch = watch ? watch : CT_PUSH(&watches->list);
    if (watch)
        *watch = (ct_watch){.function = function, .original = original, .owner = stop->process};
    else
        ct_session_fail(stop->session, "cannot watch a function", ENOMEM);
}

void ct_stop_watch_except(ct_stop *stop, uintptr_t function, ct_call_filter *is_ignored) {
    ct_stop_watch(stop, function);
    ct_watch *watch = find(&stop->session->watches, function);
    if (watch)
        watch->is_ignored = is_ignored;
}

static void patch(ct_stop *stop, ct_watch *watch, bool armed) {
    uint8_t byte = armed ? stop->session->watches.opcode : watch->original;
    if (!ct_tracee_write(stop->thread, watch->function, &byte, 1) && errno != ESRCH)
        ct_session_fail(stop->session, "cannot set a breakpoint in the child", errno);
    watch->ever_armed |= armed;
    if (armed || watch->armed_in == stop->process)
        watch->armed_in = armed ? stop->process : 0;
}

void ct_stop_lay_tripwire(ct_stop *stop, uintptr_t function) {
    ct_watches *watches = &stop->session->watches;
    ct_stop_watch(stop, function);
    ct_watch *watch = find(watches, function);
    if (!watch)
        return;
    watches->opcode = ct_breakpoint_opcode(0);
    watches->tripwires_are_whole = true;
    patch(stop, watch, true);
}

void ct_watches_arm(ct_stop *stop, const ct_thread *thread) {
    ct_watches *watches = &stop->session->watches;
    uint8_t opcode = ct_breakpoint_opcode(thread->handling.items[0].signo);
    bool changed = opcode != watches->opcode;
    watches->opcode = opcode;
    CT_EACH (watch, &watches->list) {
        if (thread->handling.count == 1)
            watch->hits = 0;
        if (watch->owner == stop->process && (changed || watch->armed_in != stop->process))
            patch(stop, watch, true);
    }
}

void ct_watches_remove(ct_stop *stop) {
    stop->session->watches.tripwires_are_whole = false;
    CT_EACH (watch, &stop->session->watches.list) {
        if (watch->ever_armed && watch->owner == stop->process)
            patch(stop, watch, false);
        watch->hits = HIT_LIMIT;
    }
}

static void record_call(ct_stop *stop, const ct_thread *thread) {
    ct_event call = ct_handling_event(stop, thread, CT_EVENT_CALL);
    uintptr_t caller = ct_registers_return_address(&stop->registers, thread->id);
    /* A handler's tail call returns straight to the kernel's trampoline, and has no caller. */
    if (caller != ct_thread_handling(thread)->restorer)
        call.caller = ct_session_place(stop, caller, true);
    ct_session_record(stop, &call);
}

void ct_watches_end_step(ct_stop *stop, ct_thread *thread) {
    ct_watch *watch = find(&stop->session->watches, thread->stepping_over);
    thread->stepping_over = 0;
    if (watch)
        patch(stop, watch, true);
}

void ct_watches_forget(ct_watches *watches, pid_t process) {
    CT_EACH (watch, &watches->list)
        watch->owner = watch->owner == process ? 0 : watch->owner;
}

bool ct_watches_hit(ct_stop *stop, ct_thread *thread, const siginfo_t *info) {
    ct_session *session = stop->session;
    ct_registers registers = stop->registers;
    ct_watch *watch =
        find(&session->watches, ct_breakpoint_address(info, ct_registers_pc(&registers)));
    /* A function that itself begins with such an instruction faults for real once it is back. */
    if (!watch || !watch->ever_armed ||
        (watch->armed_in != stop->process &&
         watch->original == ct_breakpoint_opcode(info->si_signo == SIGTRAP ? 0 : SIGTRAP)))
        return false;
    uintptr_t function = watch->function;
    session->watches.tripwires_are_whole = false;
    patch(stop, watch, false);
    ct_registers_set_pc(&registers, function);
    ct_stop_set_registers(stop, &registers);
    ct_handling_update(stop, thread);
    bool counts = ct_thread_handling(thread) &&
                  !(watch->is_ignored && watch->is_ignored(thread->id, &registers));
    watch->hits += counts;
    if (watch->hits < HIT_LIMIT && ct_threads_any_handling(&session->threads, thread->process)) {
        thread->stepping_over = function;
        ct_step_begin(thread);
    }
    if (counts)
        record_call(stop, thread);
    return true;
}
