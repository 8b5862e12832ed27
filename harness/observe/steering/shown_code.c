#include "observe/steering/shown_code.h"

#include "base/memory.h"
#include "inspect/task.h"
#include "observe/tracer/control.h"

enum { MOST_STEPS = 4000 };

void ct_shown_code_begin(ct_shown_code *code, ct_stop *stop, const ct_fault *fault) {
    size_t size = fault->instruction.length;
    *code = (ct_shown_code){CT_STOPS_THE_OTHERS,
                            stop->thread->id,
                            stop->thread->process,
                            fault->at.pc - (fault->at.is_after ? size : 0),
                            size,
                            .depth = stop->thread->handlers.count,
                            .patience = ct_now() + 2 * CT_SECOND};
    memcpy(code->shown, fault->bytes, size);
    CT_EACH_THREAD (thread, &stop->session->threads)
        if (thread->process == code->process && thread != stop->thread)
            ct_ptrace_interrupt(thread->id);
}

static void set_patched(ct_shown_code *code, bool is_wanted) {
    if (is_wanted && !code->is_patched)
        code->is_patched =
            ct_memory_read(code->thread, code->address, code->original, code->size) == code->size &&
            ct_ptrace_write(code->thread, code->address, code->shown, code->size);
    else if (!is_wanted && code->is_patched)
        code->is_patched =
            !ct_ptrace_write(code->thread, code->address, code->original, code->size);
}

static void finish(ct_shown_code *code, const ct_stop *stop) {
    set_patched(code, false);
    code->stage = CT_SHOWS_NOTHING;
    CT_EACH_THREAD (thread, &stop->session->threads)
        if (thread->process == code->process)
            ct_thread_release(stop, thread);
}

static bool needs_no_other_thread(long call) {
    return call == SYS_write || call == SYS_writev || call == SYS_getpid || call == SYS_gettid ||
           call == SYS_rt_sigprocmask || call == SYS_rt_sigaction || call == SYS_sigaltstack ||
           call == SYS_mprotect || call == SYS_clock_gettime || call == SYS_process_vm_readv ||
           call == SYS_rt_sigreturn;
}

/* A system call is followed and not stepped over, so that other subscribers see it. */
static void step(ct_shown_code *code, ct_stop *stop) {
    uintptr_t pc = ct_registers_pc(&stop->registers);
    uint8_t next[CT_INSTRUCTION_MAX];
    set_patched(code, pc + sizeof next <= code->address || pc >= code->address + code->size);
    size_t size = ct_memory_read(code->thread, pc, next, sizeof next);
    stop->thread->wants_step_with_signal = true;
    stop->thread->wants_step |=
        stop->kind != CT_STOP_SYSCALL_ENTRY && ct_instruction_find_syscall(next, size) != next;
}

void ct_shown_code_before_resume(ct_shown_code *code, ct_stop *stop) {
    ct_thread *thread = stop->thread;
    if (code->stage == CT_SHOWS_NOTHING || thread->process != code->process)
        return;
    if (thread->id != code->thread || code->stage == CT_STOPS_THE_OTHERS)
        thread->is_held = true;
    else if (++code->steps > MOST_STEPS || thread->state == CT_THREAD_ENTERING ||
             thread->handlers.count < code->depth ||
             (stop->kind == CT_STOP_SYSCALL_ENTRY && !needs_no_other_thread(stop->call.number)))
        finish(code, stop);
    else
        step(code, stop);
}

static bool all_are_held(const ct_shown_code *code, const ct_session *session) {
    CT_EACH_THREAD (thread, &session->threads)
        if (thread->process == code->process && !thread->is_held &&
            ct_task_read(thread->id).state != 'Z')
            return false;
    return true;
}

int64_t ct_shown_code_on_tick(ct_shown_code *code, ct_session *session, int64_t now) {
    ct_thread *thread = code->stage == CT_STOPS_THE_OTHERS
                            ? ct_threads_find(&session->threads, code->thread)
                            : NULL;
    ct_stop stop;
    if (!thread || !ct_stop_open(&stop, session, thread, CT_STOP_HANDLER))
        return CT_NEVER;
    if (all_are_held(code, session)) {
        code->stage = CT_STEPS_THE_HANDLER;
        step(code, &stop);
        ct_thread_release(&(ct_stop){.session = session}, thread);
    } else if (now >= code->patience) {
        finish(code, &(ct_stop){.session = session});
    }
    return code->patience;
}
