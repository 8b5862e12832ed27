#include "observe/program.h"

#include "base/clock.h"
#include "inspect/signals.h"
#include "observe/inject.h"
#include "observe/planted.h"
#include "observe/readiness.h"
#include "observe/task.h"

#include <sys/syscall.h>

#define TICK (4 * CT_MILLISECOND)
#define SURVIVOR_TICK (20 * CT_MILLISECOND)
#define LONGEST_LINGER (2 * CT_SECOND)

static const ct_injection *injection_of(const ct_session *session) {
    return session->plan->is_program ? session->plan->injection : NULL;
}

bool ct_program_needs_syscalls(const ct_session *session) {
    const ct_injection *injection = injection_of(session);
    return injection && session->program.stage == CT_AWAITING_READY &&
           injection->ready.kind != CT_READY_QUIET;
}

/* An interrupt overtakes a fault that has been raised. Delivered in the stub, it would pass for
 * ours. */
static bool has_own_fault_due(pid_t thread) {
    uint64_t due = ct_task_due_signals(thread);
    for (size_t i = 0; i < CT_FAULT_SIGNAL_COUNT; i++)
        if (due & ct_signal_bit(ct_fault_signals[i]))
            return true;
    return false;
}

void ct_program_on_rest(ct_stop *stop, ct_thread *thread) {
    const ct_program *program = &stop->session->program;
    if (program->stage == CT_AWAITING_STOP && thread->id == program->victim &&
        !thread->handling.count && thread->state != CT_THREAD_ENTERING &&
        !has_own_fault_due(thread->id))
        ct_inject(stop, thread);
}

void ct_program_on_syscall(ct_stop *stop, ct_thread *thread, const ct_syscall *call) {
    const ct_injection *injection = injection_of(stop->session);
    if (!injection)
        return;
    bool has_just_execed = !call->is_entry && thread->is_new_image;
    thread->is_new_image = false;
    if (has_just_execed && injection->previous && !stop->session->seen->ready)
        ct_inject_previous_action(stop);
    if (stop->session->program.stage == CT_AWAITING_READY)
        ct_readiness_on_syscall(stop, call, has_just_execed);
    if (!call->is_entry)
        ct_program_on_rest(stop, thread);
    else if (call->number == SYS_getpid && call->arguments[3] == CT_STUB_DONE_MARK)
        ct_inject_on_stub_done(stop, thread);
}

bool ct_program_on_signal(ct_stop *stop, ct_thread *thread, const siginfo_t *info) {
    ct_released_on_signal(stop->session, info);
    if (!injection_of(stop->session))
        return false;
    if (!ct_readiness_on_breakpoint(stop, info)) {
        ct_inject_on_signal(stop, info);
        return false;
    }
    ct_program_on_rest(stop, thread);
    return true;
}

/* The process whose end is judged: the one that took the fault, or with none the child. */
static pid_t judged_process(const ct_session *session) {
    if (session->seen->ready && injection_of(session))
        return session->program.victim_process;
    const ct_event *fault = ct_fatal_fault(session->seen);
    return fault ? fault->process : session->child;
}

static const ct_event *judged_end(const ct_session *session) {
    return ct_end_of_process(session->seen, judged_process(session));
}

static void end_with(ct_session *session, ct_end end) {
    session->seen->end = end;
    session->over = true;
}

static bool has_faulted(const ct_observation *seen, pid_t process) {
    CT_EACH (event, &seen->events)
        if (event->kind == CT_EVENT_FAULT && event->process == process)
            return true;
    return false;
}

/* Whether what the run is about has ended. Until a crash, or for want of one, a child that exits
 * cleanly may only have been a launcher. */
static bool is_decided(const ct_session *session) {
    const ct_program *program = &session->program;
    if (injection_of(session))
        return session->seen->ready && judged_end(session);
    if (!program->child_has_ended || !judged_end(session))
        return false;
    bool ended_cleanly = program->child_end.how == CT_END_EXITED && program->child_end.value == 0;
    return !ended_cleanly || !session->plan->awaits_crash ||
           judged_process(session) != session->child;
}

void ct_program_on_end(ct_session *session, pid_t process, int wait_status) {
    ct_program *program = &session->program;
    ct_end end = ct_session_ending(session, wait_status);
    if (process == session->child) {
        program->child_has_ended = true;
        program->child_end = end;
    }
    if (process == session->child || process == program->victim_process ||
        has_faulted(session->seen, process))
        ct_session_record_end(session, process, end);
    if (process == program->victim_process && !session->seen->ready)
        end_with(session, end);
    if (!program->lingering_since && is_decided(session))
        program->lingering_since = ct_now();
}

/* A wrapper's end never stands in for that of the process that faulted. */
void ct_program_on_none_left(ct_session *session) {
    if (ct_released_poll(session) || session->over)
        return;
    const ct_event *end = judged_end(session);
    if (end)
        end_with(session, end->end);
    else
        ct_session_fail(session,
                        "the process that faulted was let go of for LeakSanitizer, and its parent "
                        "hid how it ended: run it directly, or set ASAN_OPTIONS=detect_leaks=0",
                        0);
}

void ct_program_close(ct_program *program) {
    ct_released_close(&program->released);
    ct_speakers_free(&program->speakers);
    free(program->breakpoints.items);
}

/* A pipeline may still be passing on its output, or a crash reporter's helper writing its file. */
static void linger(ct_session *session, bool is_checking_for_leaks) {
    ct_program *program = &session->program;
    if (!is_decided(session)) {
        program->lingering_since = 0;
        return;
    }
    if (!program->lingering_since)
        program->lingering_since = ct_now();
    if (!is_checking_for_leaks &&
        (ct_tree_is_quiet(session) || ct_now() - program->lingering_since > LONGEST_LINGER))
        end_with(session, judged_end(session)->end);
}

static void look_at_survivor(ct_session *session) {
    const ct_plan *plan = session->plan;
    session->program.next_tick = ct_now() + SURVIVOR_TICK;
    ct_capture_drain(&session->capture, session->seen);
    if (plan->has_shown_enough && plan->has_shown_enough(plan->context))
        ct_session_end(session, (ct_end){CT_END_RETURNED, 0});
}

static bool is_ending(const ct_session *session) {
    const ct_program *program = &session->program;
    return program->lingering_since || (program->child_has_ended && !injection_of(session));
}

static bool needs_ticks(const ct_session *session) {
    const ct_program *program = &session->program;
    return is_ending(session) || program->released.count ||
           (injection_of(session) &&
            (program->stage <= CT_AWAITING_STOP || program->stage == CT_VICTIM_IS_BACK));
}

static void tick(ct_session *session) {
    bool is_checking_for_leaks = ct_released_poll(session) || session->is_detached;
    if (is_ending(session))
        linger(session, is_checking_for_leaks);
    else if (session->program.stage == CT_VICTIM_IS_BACK)
        look_at_survivor(session);
    else if (injection_of(session))
        ct_readiness_tick(session);
}

int64_t ct_program_tick(ct_session *session) {
    ct_program *program = &session->program;
    int64_t now = ct_now();
    if (now >= session->deadline && is_ending(session) && judged_end(session)) {
        end_with(session, judged_end(session)->end);
    } else if (!needs_ticks(session)) {
        return session->deadline;
    } else if (now >= program->next_tick) {
        program->next_tick = now + TICK;
        tick(session);
    }
    return program->next_tick < session->deadline ? program->next_tick : session->deadline;
}
