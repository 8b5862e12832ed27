#include "observe/session.h"

#include "base/clock.h"
#include "base/lock.h"
#include "inspect/address_map.h"
#include "inspect/memory.h"
#include "inspect/signals.h"
#include "observe/blind_spots.h"

#include <errno.h>
#include <sys/wait.h>

enum { MAP_LIMIT = 64, LOWEST_MAPPABLE = 4096 };

void ct_session_fail(ct_session *session, const char *what, int error) {
    ct_observation_fail(session->seen, what, error);
    session->over = true;
}

/* Findings belong in the timeline before what followed them. */
static void catch_up_on_findings(ct_session *session) {
    ct_capture *capture = &session->capture;
    if (capture->read_ends[CT_CAPTURE_REPORTS] >= 0 || capture->reads_findings_on_stderr)
        ct_capture_drain(capture, session->seen);
}

void ct_session_record_end(ct_session *session, pid_t process, ct_end end) {
    ct_session_catch_up(session, NULL);
    catch_up_on_findings(session);
    ct_event event = {.kind = CT_EVENT_END, .process = process, .thread = process, .end = end};
    ct_observation_add(session->seen, &event);
}

void ct_session_end(ct_session *session, ct_end end) {
    if (session->over)
        return;
    ct_session_record_end(session, session->child, end);
    session->seen->end = end;
    session->over = true;
}

ct_end ct_session_ending(const ct_session *session, int wait_status) {
    if (session->mailbox->escaped == CT_MARK_SET)
        return (ct_end){CT_END_ESCAPED, 0};
    if (WIFSIGNALED(wait_status))
        return (ct_end){CT_END_KILLED, WTERMSIG(wait_status)};
    if (session->mailbox->returned == CT_MARK_SET && wait_status == 0)
        return (ct_end){CT_END_RETURNED, 0};
    return (ct_end){CT_END_EXITED, WEXITSTATUS(wait_status)};
}

void ct_session_end_by_status(ct_session *session, int wait_status) {
    ct_session_end(session, ct_session_ending(session, wait_status));
}

void ct_session_lose_status(ct_session *session) {
    ct_session_fail(session, "the child's exit status was lost: something else waited for it", 0);
}

void ct_session_set_timeout(ct_session *session, int milliseconds) {
    session->timeout_ms = milliseconds;
    session->deadline = ct_now() + milliseconds * CT_MILLISECOND;
}

bool ct_session_extend(ct_session *session) {
    const ct_plan *plan = session->plan;
    bool is_working = plan->is_working && plan->is_working(plan->context, session->child);
    if (is_working)
        ct_session_set_timeout(session, session->timeout_ms);
    return is_working;
}

static void show_to_driver(ct_stop *stop, const ct_event *event) {
    const ct_plan *plan = stop->session->plan;
    if (plan->driver && !stop->session->over)
        plan->driver(plan->context, event, stop);
}

void ct_session_catch_up(ct_session *session, ct_stop *stop) {
    if (session->seen->ready || session->mailbox->ready != CT_MARK_SET)
        return;
    session->seen->ready = true;
    session->seen->facts = session->mailbox->facts;
    ct_event ready = {.kind = CT_EVENT_READY, .process = session->child, .thread = session->child};
    ct_observation_add(session->seen, &ready);
    if (stop && session->plan->stop_at_ready) {
        ct_session_set_timeout(session, session->plan->timeout_ms);
        show_to_driver(stop, &ready);
    }
}

/* The number of a copy of the child's map that knows the address, made now if need be. */
static uint16_t map_for(const ct_stop *stop, uintptr_t pc) {
    ct_session *session = stop->session;
    ct_observation *seen = session->seen;
    if (pc < LOWEST_MAPPABLE ||
        (!session->has_execed && ct_is_in_own_module(pc, session->modules.count)))
        return 0;
    if (session->mapped_process == stop->process &&
        ct_address_map_is_code(&seen->maps.items[seen->maps.count - 1], pc))
        return (uint16_t)seen->maps.count;
    ct_text *map = seen->maps.count < MAP_LIMIT ? CT_PUSH(&seen->maps) : NULL;
    if (map) {
        ct_address_map_read(map, stop->thread);
        session->mapped_process = stop->process;
    }
    return (uint16_t)seen->maps.count;
}

ct_place ct_session_place(const ct_stop *stop, uintptr_t pc, bool is_after) {
    return (ct_place){.pc = pc, .is_after = is_after, .map = map_for(stop, pc)};
}

ct_event ct_session_event(const ct_stop *stop, ct_event_kind kind) {
    return (ct_event){
        .kind = kind,
        .process = stop->process,
        .thread = stop->thread,
        .sp = ct_registers_sp(&stop->registers),
        .at = ct_session_place(stop, ct_registers_pc(&stop->registers), false),
    };
}

static void read_instruction(const ct_stop *stop, ct_event *fault) {
    uintptr_t start = fault->at.pc;
    size_t size = sizeof fault->bytes;
    if (fault->at.is_after) {
        uint8_t before[2] = {0};
        ct_memory_read(stop->thread, start - sizeof before, before, sizeof before);
        size = ct_instruction_trap_before(before + sizeof before);
        start -= size;
    }
    fault->byte_count = (uint8_t)ct_memory_read(stop->thread, start, fault->bytes, size);
}

ct_event ct_session_fault(const ct_stop *stop, const siginfo_t *info) {
    ct_event fault = ct_session_event(stop, CT_EVENT_FAULT);
    fault.signo = info->si_signo;
    fault.code = info->si_code;
    if (ct_is_sent(fault.code))
        return fault;
    fault.address = (uintptr_t)info->si_addr;
    fault.at.is_after = fault.signo == SIGTRAP || fault.signo == SIGSYS;
    if (ct_fault_is_bad_jump(&fault))
        fault.caller = ct_session_place(
            stop, ct_registers_return_address(&stop->registers, stop->thread), true);
    else
        read_instruction(stop, &fault);
    return fault;
}

void ct_session_record(ct_stop *stop, ct_event *event) {
    ct_session *session = stop->session;
    /* After an escape, the child only finds out why. */
    if (session->over || session->mailbox->escaped == CT_MARK_SET)
        return;
    ct_session_catch_up(session, NULL);
    catch_up_on_findings(session);
    if (event->kind == CT_EVENT_FAULT || event->kind == CT_EVENT_EXITING)
        ct_blind_spots_look(session, stop->process);
    if (ct_observation_add(session->seen, event))
        show_to_driver(stop, event);
    else
        session->over = true;
}

static void take_output(ct_session *session, const struct pollfd *watched) {
    const ct_plan *plan = session->plan;
    ct_capture_take(&session->capture, watched, session->seen);
    bool has_news = session->seen->findings.count > session->findings_shown;
    session->findings_shown = session->seen->findings.count;
    /* A child that is ended early writes no coverage, and one that has called exec is not ours. */
    if (has_news && plan->is_settled_by_finding && !session->coverage.stack &&
        session->watches.tripwires_are_whole && !session->has_execed &&
        !session->mailbox->escaped && !session->mailbox->returned &&
        plan->is_settled_by_finding(plan->context, session->seen))
        ct_session_end(session, (ct_end){CT_END_AT_FINDING, 0});
}

void ct_session_pause(ct_session *session, int64_t until) {
    struct pollfd watched[CT_CAPTURE_STREAMS + 1 + CT_WAITER_SLOTS];
    size_t count = ct_capture_poll_set(&session->capture, watched);
    const int *cancel_fd = session->plan->cancel_fd;
    struct pollfd *cancel = &watched[count++];
    *cancel = (struct pollfd){.fd = cancel_fd ? *cancel_fd : -1};
    bool was_locked = ct_unlock();
    int error = ct_waiter_sleep(&session->waiter, watched, count, until);
    if (was_locked) {
        /* The child may be stopped and waiting for us, so another thread's turn is not its time. */
        int64_t woken = ct_now();
        ct_lock();
        session->deadline += ct_now() - woken;
    }
    if (!session->plan->stop_at_ready)
        ct_session_catch_up(session, NULL);
    if (error)
        ct_session_fail(session, "cannot wait for the child", error);
    else if (cancel->revents)
        ct_session_fail(session, "the run was cancelled", 0);
    else
        take_output(session, watched);
}
