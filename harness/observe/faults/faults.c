#include "observe/faults/faults.h"

#include "base/memory.h"
#include "inspect/address_map.h"
#include "inspect/signals.h"
#include "observation/timeline.h"
#include "observe/faults/jumps.h"
#include "observe/faults/outcome.h"
#include "observe/faults/stories.h"
#include "observe/places.h"

#include <errno.h>

enum { NESTING_LIMIT = 64, PROVOKED_REPEAT_LIMIT = 64, REPEAT_LIMIT = 1000 };

static void read_instruction(const ct_stop *stop, ct_fault *fault) {
    pid_t thread = stop->thread->id;
    size_t size = fault->at.is_after ? ct_trap_size_before(thread, fault->at.pc) : 0;
    errno = 0;
    fault->byte_count = (uint8_t)ct_memory_read(thread, fault->at.pc - size, fault->bytes,
                                                fault->at.is_after ? size : sizeof fault->bytes);
    if (fault->byte_count == 0 && (errno == EACCES || errno == ENOENT))
        stop->session->seen->unseen |= CT_UNSEEN_MEMORY;
}

static ct_fault read_fault(const ct_stop *stop) {
    const ct_registers *registers = &stop->registers;
    ct_fault fault = {.thread = stop->thread->id,
                      .signo = stop->signal.si_signo,
                      .code = stop->signal.si_code,
                      .sp = ct_registers_sp(registers),
                      .at = ct_stop_here(stop)};
    if (ct_is_sent(fault.code))
        return fault;
    fault.address = ct_without_tag((uintptr_t)stop->signal.si_addr);
    fault.at.is_after = ct_signal_leaves_pc_after(fault.signo);
    if (ct_fault_is_bad_jump(&fault))
        fault.caller =
            ct_stop_place(stop, ct_registers_return_address(registers, fault.thread), true);
    else
        read_instruction(stop, &fault);
    /* A siginfo that was queued again arrives at the end of a system call. */
    fault.is_by_processor = fault.signo != SIGTRAP && fault.signo != SIGSYS &&
                            ct_registers_syscall_number(registers, fault.thread) < 0 &&
                            !ct_instruction_is_trap(fault.bytes, fault.byte_count);
    return fault;
}

static bool is_at(const ct_fault *fault, const ct_registers *registers) {
    return fault->at.pc == ct_registers_pc(registers) && fault->sp == ct_registers_sp(registers);
}

/* The same instruction faulting again, or a signal that the handler sent arriving as it returns. */
static bool follows_at_once(const ct_thread *thread, const ct_fault *fault) {
    const ct_taken_fault *latest = &thread->latest;
    if (thread->state != CT_THREAD_RESUMED || !is_at(fault, &thread->resumed_with))
        return false;
    return ct_is_sent(fault->code) ||
           (fault->signo == latest->signo && fault->address == latest->address &&
            is_at(fault, &latest->registers));
}

/* When its handler returns, abort restores the default action and raises the signal again. */
static bool is_second_abort(const ct_thread *thread, const ct_fault *fault) {
    return fault->signo == SIGABRT && thread->latest.signo == SIGABRT &&
           is_at(fault, &thread->latest.registers);
}

/* The story that this fault continues, or NULL. */
static ct_story *story_behind(const ct_stop *stop, const ct_fault *fault) {
    const ct_thread *thread = stop->thread;
    if (ct_thread_handling(thread))
        return ct_thread_handling(thread)->story;
    /* Still entering means that the kernel had no stack for the handler, and raised SIGSEGV. */
    if (thread->state == CT_THREAD_ENTERING || follows_at_once(thread, fault) ||
        is_second_abort(thread, fault))
        return thread->latest.story;
    /* A handler may have another thread end the process. */
    const ct_taken_fault *sender =
        ct_is_sent(fault->code) && stop->signal.si_pid == thread->process
            ? ct_threads_any_handling(&stop->session->threads, thread->process)
            : NULL;
    const ct_observation *seen = stop->session->seen;
    bool is_first = seen->ready && !seen->ignores_faults && !seen->first_story;
    return sender && !sender->story->is_familiar && !is_first ? sender->story : NULL;
}

/* A subject's own threads may take faults of their own while a crasher runs. */
static bool runs_crasher(const ct_stop *stop, const ct_fault *fault) {
    const ct_session *session = stop->session;
    return stop->thread->runs_crasher ||
           (session->plan->runs_crashers &&
            (fault->thread == session->child || ct_is_sent(fault->code) ||
             ct_own_code_start(fault->at.pc, 1)));
}

static ct_story *begin_story(const ct_stop *stop, const ct_fault *fault) {
    const ct_thread *thread = stop->thread;
    bool is_aftermath = thread->diverted_from && thread->diverted_from != fault->at.pc;
    const ct_story model = {.process = thread->process,
                            .is_provoked = stop->session->seen->ready && !is_aftermath &&
                                           runs_crasher(stop, fault),
                            .is_aftermath = is_aftermath};
    return ct_stories_begin(stop, model, fault->at.pc);
}

/* A VM may rightly retry while another thread mends the cause, so alone is part of the proof. */
static bool is_in_a_loop(const ct_stop *stop, const ct_fault *fault) {
    const ct_session *session = stop->session;
    ct_thread *thread = stop->thread;
    const ct_registers *before = &thread->latest.registers;
    bool is_provoked = runs_crasher(stop, fault);
    bool is_alone = !session->seen->is_recorded && session->threads.count == 1;
    bool no_progress =
        (thread->diverted_from && fault->at.pc == ct_registers_pc(before)) ||
        (follows_at_once(thread, fault) &&
         (is_provoked || (is_alone && ct_registers_same(before, &thread->resumed_with))));
    /* Retrying is also a way to wait for a thread that is writing the report. */
    bool waits = !fault->within && ct_threads_any_handling(&session->threads, thread->process);
    thread->repeats = no_progress ? thread->repeats + !waits : 0;
    return thread->repeats >= (is_provoked ? PROVOKED_REPEAT_LIMIT : REPEAT_LIMIT);
}

static void undo_jump(ct_thread *thread) {
    ct_fault *fault = ct_story_find(thread->left.story, thread->left.serial);
    ct_taken_fault *taken = fault ? CT_PUSH(&thread->handlers) : NULL;
    if (!taken)
        return;
    *taken = thread->left;
    fault->outcome = CT_FATAL;
    fault->resumed = (ct_moment){0};
}

/* Whether it counts even if no handler runs. A repeat that kills is the first fault over again. */
static bool stands_alone(const ct_fault *fault) {
    return fault == ct_story_root(fault->story) || (fault->within && fault->is_by_processor);
}

static void count(ct_observation *seen, const ct_fault *fault) {
    seen->fault_count += seen->first_story && fault->story->number >= seen->first_story->number;
}

void ct_faults_taken(ct_stop *stop) {
    ct_session *session = stop->session;
    ct_thread *thread = stop->thread;
    if (!ct_session_catch_up(session))
        return;
    ct_fault fault = read_fault(stop);
    ct_faults_notice_jumps(stop, session->plan->judges_recoveries || fault.is_by_processor);
    if (fault.is_by_processor && thread->left.story && !thread->handlers.count &&
        ct_may_die_in_left_handler(stop, &thread->left, &fault))
        undo_jump(thread);
    fault.within = ct_thread_handling(thread) ? ct_thread_handling(thread)->serial : 0;
    bool loops = is_in_a_loop(stop, &fault);
    ct_story *story = story_behind(stop, &fault);
    story = story ? story : begin_story(stop, &fault);
    const ct_fault *added = story ? ct_stories_add_fault(session, story, fault) : NULL;
    if (!added)
        return;
    if (stands_alone(added))
        count(session->seen, added);
    thread->latest = (ct_taken_fault){story, added->serial, fault.signo, fault.address,
                                      .registers = stop->registers};
    thread->state = CT_THREAD_ENTERING;
    ct_session_publish(stop, ct_event_of_fault(added, CT_EVENT_FAULT));
    if (loops || thread->handlers.count >= NESTING_LIMIT) {
        ct_stop_take_backtrace(stop);
        ct_session_end(session,
                       (ct_end){loops ? CT_END_FAULT_LOOP : CT_END_RECURSION, fault.signo});
    }
}

/* Returns the fault, with the moment filled in; or NULL if nothing more is to be recorded. */
static ct_fault *note_moment(const ct_stop *stop, const ct_taken_fault *taken, bool is_entry) {
    ct_fault *fault = ct_story_find(taken->story, taken->serial);
    if (!fault || !ct_session_catch_up(stop->session))
        return NULL;
    *(is_entry ? &fault->handler : &fault->resumed) = (ct_moment){
        ++stop->session->seen->last_serial, ct_stop_here(stop), ct_registers_sp(&stop->registers)};
    return fault;
}

static void settle(ct_stop *stop, ct_story *story, ct_fault *fault, ct_fault_outcome outcome) {
    fault->outcome = outcome;
    story->may_have_jumped &= fault->within != 0;
    if (!fault->within && story->is_provoked)
        stop->thread->diverted_from =
            outcome == CT_REDIRECT || outcome == CT_JUMP ? fault->at.pc : 0;
    ct_session_publish(stop, ct_event_of_fault(fault, ct_outcome_event_kind(fault)));
}

void ct_faults_ignored(ct_stop *stop) {
    ct_thread *thread = stop->thread;
    thread->state = CT_THREAD_RUNNING;
    ct_fault *fault = note_moment(stop, &thread->latest, false);
    if (fault)
        settle(stop, thread->latest.story, fault, CT_NEXT);
}

void ct_faults_entered(ct_stop *stop) {
    ct_thread *thread = stop->thread;
    thread->state = CT_THREAD_RUNNING;
    const ct_fault *fault = note_moment(stop, &thread->latest, true);
    ct_taken_fault *taken = fault ? CT_PUSH(&thread->handlers) : NULL;
    if (taken) {
        *taken = thread->latest;
        if (!stands_alone(fault) && !ct_is_sent(fault->code))
            count(stop->session->seen, fault);
        ct_read_handlers_frame(stop, taken);
        ct_session_publish(stop, ct_event_of_fault(fault, CT_EVENT_HANDLER));
    } else if (fault) {
        ct_session_fail(stop->session, "cannot follow a handler", ENOMEM);
    }
}

static void leave_innermost_handler(ct_stop *stop) {
    ct_thread *thread = stop->thread;
    thread->left = thread->handlers.items[--thread->handlers.count];
    ct_fault *fault = note_moment(stop, &thread->left, false);
    if (fault)
        settle(stop, thread->left.story, fault, CT_JUMP);
}

void ct_faults_notice_jumps(ct_stop *stop, bool is_exact) {
    const ct_thread *thread = stop->thread;
    while (thread->handlers.count &&
           ct_has_left_handler(stop, ct_thread_handling(thread), is_exact))
        leave_innermost_handler(stop);
}

void ct_faults_resumed(ct_stop *stop, uintptr_t return_sp) {
    ct_thread *thread = stop->thread;
    size_t depth = thread->handlers.count;
    while (depth && thread->handlers.items[depth - 1].frame.return_sp != return_sp)
        depth--;
    /* A handler that seemed to be left may only have moved to another stack for a while. */
    if (!depth && !(thread->left.story && thread->left.frame.return_sp == return_sp))
        return;
    while (depth && thread->handlers.count > depth)
        leave_innermost_handler(stop);
    thread->latest = depth ? thread->handlers.items[--thread->handlers.count] : thread->left;
    thread->left.story = NULL;
    thread->state = CT_THREAD_RESUMED;
    thread->resumed_with = stop->registers;
    ct_fault *fault = note_moment(stop, &thread->latest, false);
    if (fault)
        settle(stop, thread->latest.story, fault, ct_outcome_of_resume(stop, fault));
}

static ct_fault *latest_fault(const ct_thread *thread) {
    return ct_story_find(thread->latest.story, thread->latest.serial);
}

void ct_faults_take_back(ct_thread *thread) {
    if (latest_fault(thread)->outcome == CT_MISCOUNTED)
        latest_fault(thread)->outcome = CT_REDIRECT;
    thread->state = CT_THREAD_RUNNING;
    thread->diverted_from = 0;
}

bool ct_faults_is_retrying(const ct_thread *thread) {
    return thread->state == CT_THREAD_RESUMED && latest_fault(thread) &&
           latest_fault(thread)->outcome == CT_RETRY;
}

/* Its handler has restored the default action, and another thread's fault was the quicker. */
void ct_faults_killed(const ct_thread *thread, int signo) {
    if (ct_faults_is_retrying(thread) && thread->latest.signo == signo)
        latest_fault(thread)->outcome = CT_FATAL;
}

static ct_event event_here(ct_stop *stop, ct_event_kind kind) {
    const ct_thread *thread = stop->thread;
    ct_faults_notice_jumps(stop, stop->session->plan->judges_recoveries);
    return (ct_event){kind, .process = thread->process, .thread = thread->id,
                      .at = ct_stop_here(stop),
                      .signo = ct_thread_handling(thread) ? ct_thread_handling(thread)->signo : 0};
}

void ct_faults_exiting(ct_stop *stop, int status) {
    ct_thread *thread = stop->thread;
    /* A wrapper script's many small helpers all exit, and are of no interest. */
    if (thread->is_exiting || (thread->process != stop->session->child && !thread->latest.story))
        return;
    thread->is_exiting = true;
    if (stop->session->mailbox->returned) {
        ct_faults_notice_jumps(stop, true);
        return;
    }
    ct_event event = event_here(stop, CT_EVENT_EXITING);
    event.end = (ct_end){CT_END_EXITED, status & 0xff};
    if (ct_thread_handling(thread))
        ct_thread_handling(thread)->story->exits = true;
    ct_session_record(stop->session, stop, event);
}

void ct_faults_stuck(ct_stop *stop) {
    ct_session_record(stop->session, stop, event_here(stop, CT_EVENT_STUCK));
}
