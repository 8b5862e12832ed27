#include "observe/lockstep.h"

#include "inspect/memory.h"
#include "observe/handling.h"

/* Shared state is touched early, if at all, and a long report should not take minutes. */
enum { STEP_LIMIT = 500 };

bool ct_lockstep_has(const ct_lockstep *lockstep, pid_t thread) {
    return lockstep->runners[0].thread == thread || lockstep->runners[1].thread == thread;
}

void ct_stop_interleave(ct_stop *stop, int head_start) {
    ct_lockstep *lockstep = &stop->session->lockstep;
    if (lockstep->count < 2 && !ct_lockstep_has(lockstep, stop->thread)) {
        lockstep->runners[lockstep->count] = (ct_lockstep_runner){
            .thread = stop->thread, .steps = lockstep->count ? 0 : -head_start};
        lockstep->count++;
    }
}

static bool is_at_syscall(pid_t thread) {
    ct_registers registers;
    uint8_t code[2];
    return ct_tracee_get_registers(thread, &registers) &&
           ct_instruction_find_syscall(
               code, ct_memory_read(thread, ct_registers_pc(&registers), code, sizeof code));
}

static void release_if_due(ct_session *session, ct_lockstep_runner *runner,
                           const ct_lockstep_runner *other) {
    ct_thread *thread = ct_threads_find(&session->threads, runner->thread);
    bool is_due = runner->is_done || other->is_done || other->is_in_syscall ||
                  runner->is_in_syscall || runner->steps <= other->steps;
    if (!thread || !runner->is_held || !is_due)
        return;
    runner->is_held = false;
    runner->is_done |= other->is_done;
    /* A system call is followed by its own two stops: a step would disturb one that sets the mask.
     */
    if (!runner->is_done && !runner->is_in_syscall && !runner->signo && !is_at_syscall(thread->id))
        ct_step_begin(thread);
    runner->steps++;
    ct_tracee_resume(thread->id, ct_handling_pace(session, thread), runner->signo);
}

bool ct_lockstep_resume(ct_stop *stop, ct_thread *thread, int signo, bool is_entering_syscall) {
    ct_session *session = stop->session;
    ct_lockstep_runner *runners = session->lockstep.runners;
    if (!ct_lockstep_has(&session->lockstep, thread->id))
        return false;
    /* A handler that saves and restores its flags would keep stepping itself afterwards. */
    ct_registers registers = stop->registers;
    if (ct_registers_clear_step_flag(&registers))
        ct_stop_set_registers(stop, &registers);
    ct_lockstep_runner *runner = &runners[runners[1].thread == thread->id];
    runner->is_held = true;
    runner->signo = signo;
    runner->is_in_syscall = is_entering_syscall;
    runner->is_done |= runner->steps > STEP_LIMIT ||
                       (thread->state != CT_THREAD_ENTERING && !thread->handling.count);
    if (session->lockstep.count == 2) {
        release_if_due(session, &runners[0], &runners[1]);
        release_if_due(session, &runners[1], &runners[0]);
    }
    return true;
}
