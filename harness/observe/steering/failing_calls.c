#include "observe/steering/steering.h"

#include "arch/planted.h"
#include "inspect/syscalls.h"
#include "inspect/task.h"
#include "observe/program/stubs.h"
#include "observe/tracer/control.h"

typedef struct {
    bool is_afflicted;
    int error; /* of the call that it is in */
} caller;

static caller *caller_of(const ct_subscriber *self, const ct_thread *thread) {
    return ct_thread_state_of(self, thread);
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    if (event->kind != CT_EVENT_FAULT || event->fault != ct_first_fault(stop->session->seen))
        return;
    CT_EACH_THREAD (thread, &stop->session->threads) {
        caller_of(self, thread)->is_afflicted = thread->process == event->process;
        if (thread->process == event->process && thread != stop->thread)
            ct_ptrace_interrupt(thread->id);
    }
}

static void inherit(const ct_subscriber *self, const ct_stop *stop) {
    const ct_thread *thread = stop->thread;
    pid_t origin =
        thread->id == thread->process ? ct_task_read(thread->id).parent : thread->process;
    const ct_thread *leader = ct_threads_find(&stop->session->threads, origin);
    caller_of(self, thread)->is_afflicted = leader && caller_of(self, leader)->is_afflicted;
}

static void fail_if_named(const ct_subscriber *self, ct_stop *stop) {
    CT_EACH (call, (ct_failing_calls *)self->context) {
        if (call->number != stop->call.number)
            continue;
        if (!call->was_made)
            ct_disclose(stop, "began to fail %s with %s", ct_syscall_name(call->number).text,
                        ct_errno_name(call->error).text);
        call->was_made = true;
        caller_of(self, stop->thread)->error = call->error;
        ct_registers registers = stop->registers;
        ct_registers_skip_syscall(&registers);
        ct_stop_set_registers(stop, &registers);
    }
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    caller *state = caller_of(self, stop->thread);
    if (stop->is_first)
        inherit(self, stop);
    if (stop->kind == CT_STOP_SYSCALL_EXIT && state->error) {
        ct_registers registers = stop->registers;
        ct_registers_set_result(&registers, -(uintptr_t)state->error);
        ct_stop_set_registers(stop, &registers);
        state->error = 0;
    } else if (stop->kind == CT_STOP_SYSCALL_ENTRY && state->is_afflicted &&
               !stop->thread->is_in_stub && !ct_stop_is_marked_call(stop, CT_STUB_DONE_MARK)) {
        fail_if_named(self, stop);
    }
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    (void)session;
    return caller_of(self, thread)->is_afflicted;
}

static void on_close(const ct_subscriber *self, ct_session *session) {
    ct_text names = {0};
    CT_EACH (call, (ct_failing_calls *)self->context)
        if (!call->was_made)
            ct_text_add(&names, "%s%s", names.size ? ", " : "", ct_syscall_name(call->number).text);
    if (names.size)
        session->seen->unmade_calls = ct_observation_keep(session->seen, names.data, names.size);
    ct_text_free(&names);
}

ct_subscriber ct_call_failer(ct_failing_calls *calls) {
    return (ct_subscriber){.context = calls,
                           .thread_state_size = sizeof(caller),
                           .on_stop = on_stop,
                           .on_event = on_event,
                           .wants_syscalls = wants_syscalls,
                           .on_close = on_close};
}
