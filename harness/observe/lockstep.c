#include "observe/lockstep.h"

#include "inspect/memory.h"
#include "observe/handling.h"

/* Shared state is touched early, if at all, and a long report should not take minutes. */
enum { STEP_LIMIT = 250, LEVEL_STEP_LIMIT = 4000, LONGEST_LEAD = 400 };

bool ct_lockstep_has(const ct_lockstep *lockstep, pid_t thread) {
    return lockstep->runners[0].thread == thread || lockstep->runners[1].thread == thread;
}

bool ct_lockstep_holds(const ct_lockstep *lockstep, pid_t thread) {
    const ct_lockstep_runner *runner = &lockstep->runners[lockstep->runners[1].thread == thread];
    return runner->thread == thread && runner->is_held;
}

void ct_stop_interleave(ct_stop *stop, int head_start) {
    ct_lockstep *lockstep = &stop->session->lockstep;
    bool is_main = stop->thread == stop->session->child;
    ct_lockstep_runner *runner = &lockstep->runners[!is_main];
    lockstep->is_level = head_start == 0;
    if (!runner->thread)
        *runner = (ct_lockstep_runner){.thread = stop->thread, .steps = is_main ? -head_start : 0};
}

static bool is_at_syscall(pid_t thread) {
    ct_registers registers;
    uint8_t code[2];
    return ct_tracee_get_registers(thread, &registers) &&
           ct_instruction_find_syscall(
               code, ct_memory_read(thread, ct_registers_pc(&registers), code, sizeof code));
}

/* Where their paths part, the one that is deeper in calls, or earlier in a function, goes on alone
 * until they meet again. So both have stored to a shared variable before either loads it. */
static size_t whose_turn(ct_lockstep *lockstep) {
    const ct_lockstep_runner *first = &lockstep->runners[0];
    const ct_lockstep_runner *second = &lockstep->runners[1];
    bool follows = lockstep->second_follows;
    lockstep->second_follows = lockstep->is_level && !follows && first->pc == second->pc;
    if (follows || lockstep->second_follows)
        return follows;
    /* One that has a long lead may be spinning until the other is done. */
    if (!lockstep->is_level || !first->pc || !second->pc ||
        abs(first->steps - second->steps) > LONGEST_LEAD)
        return second->steps < first->steps;
    return first->depth == second->depth ? second->pc < first->pc : second->depth > first->depth;
}

static void release(ct_session *session, size_t index) {
    ct_lockstep_runner *runner = &session->lockstep.runners[index];
    const ct_lockstep_runner *other = &session->lockstep.runners[!index];
    ct_thread *thread = ct_threads_find(&session->threads, runner->thread);
    if (!thread || !runner->is_held)
        return;
    runner->is_held = false;
    runner->is_done |= other->is_done;
    /* A system call is followed by its own two stops: a step would disturb one that sets the mask.
     */
    if (!runner->is_done && !runner->is_in_syscall && !runner->signo && !is_at_syscall(thread->id))
        ct_step_begin(thread);
    runner->steps++;
    /* Stepping is slow, and that time is not the subject's. */
    if (!runner->is_done)
        ct_session_set_timeout(session, session->timeout_ms);
    ct_tracee_resume(thread->id, ct_handling_pace(session, thread), runner->signo);
}

static void release_those_due(ct_session *session) {
    const ct_lockstep_runner *first = &session->lockstep.runners[0];
    const ct_lockstep_runner *second = &session->lockstep.runners[1];
    if (!first->thread || !second->thread)
        return;
    if (first->is_done || second->is_done || first->is_in_syscall || second->is_in_syscall) {
        release(session, 0);
        release(session, 1);
    } else if (first->is_held && second->is_held) {
        release(session, whose_turn(&session->lockstep));
    }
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
    const ct_taken_fault *fault = ct_thread_handling(thread);
    runner->pc = fault ? ct_registers_pc(&registers) : 0;
    runner->depth = fault ? fault->entry_sp - ct_registers_sp(&registers) : 0;
    runner->is_done |=
        runner->steps > (session->lockstep.is_level ? LEVEL_STEP_LIMIT : STEP_LIMIT) ||
        (thread->state != CT_THREAD_ENTERING && !fault);
    release_those_due(session);
    return true;
}
