#include "observe/program.h"

#include "base/clock.h"
#include "observe/inject.h"
#include "observe/planted.h"
#include "observe/readiness.h"

#include <sys/syscall.h>

#define TICK (4 * CT_MILLISECOND)
#define LONGEST_LINGER (2 * CT_SECOND)

static const ct_injection *injection_of(const ct_session *session) {
    return session->plan->is_program ? session->plan->injection : NULL;
}

bool ct_program_needs_syscalls(const ct_session *session) {
    const ct_injection *injection = injection_of(session);
    return injection && session->program.stage == CT_AWAITING_READY &&
           injection->ready.kind != CT_READY_QUIET;
}

void ct_program_on_rest(ct_stop *stop, ct_thread *thread) {
    const ct_program *program = &stop->session->program;
    if (program->stage == CT_AWAITING_STOP && thread->id == program->victim &&
        !thread->handling.count && thread->state != CT_THREAD_ENTERING)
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

static void conclude(ct_session *session) {
    const ct_event *end = ct_end_of_process(session->seen, judged_process(session));
    /* One that was let go of for LeakSanitizer ends unseen, and its wrapper's end has to do. */
    if (!end && !session->program.child_has_ended) {
        ct_session_lose_status(session);
        return;
    }
    session->seen->end = end ? end->end : session->program.child_end;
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
        return session->seen->ready && ct_end_of_process(session->seen, program->victim_process);
    if (!program->child_has_ended)
        return false;
    bool ended_cleanly = program->child_end.how == CT_END_EXITED && program->child_end.value == 0;
    if (!ended_cleanly || !session->plan->awaits_crash)
        return true;
    pid_t judged = judged_process(session);
    return judged != session->child && ct_end_of_process(session->seen, judged);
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
        conclude(session);
    if (!program->lingering_since && is_decided(session))
        program->lingering_since = ct_now();
}

void ct_program_on_none_left(ct_session *session) {
    conclude(session);
}

/* A pipeline may still be passing on its output, or a crash reporter's helper writing its file. */
static void linger(ct_session *session) {
    if (ct_tree_is_quiet(session) || ct_now() - session->program.lingering_since > LONGEST_LINGER)
        conclude(session);
}

int64_t ct_program_tick(ct_session *session) {
    ct_program *program = &session->program;
    int64_t now = ct_now();
    bool is_lingering = program->lingering_since != 0;
    if (now >= session->deadline &&
        (is_lingering || (program->child_has_ended && !injection_of(session)))) {
        conclude(session);
    } else if (!is_lingering && (!injection_of(session) || program->stage > CT_AWAITING_STOP)) {
        return session->deadline;
    } else if (now >= program->next_tick) {
        program->next_tick = now + TICK;
        if (is_lingering)
            linger(session);
        else
            ct_readiness_tick(session);
    }
    return program->next_tick < session->deadline ? program->next_tick : session->deadline;
}
