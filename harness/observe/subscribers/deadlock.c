/* Time only says when to look. The proof is that each thread sleeps until another wakes it, awaits
 * a signal that no timer will send, or runs a loop that changes nothing. A program's threads may
 * also wait for its own pipes and children, or sleep past the deadline. Any other hang is left to
 * the timeout. */
#include "observe/subscribers/subscribers.h"

#include "arch/waiting_calls.h"
#include "base/memory.h"
#include "inspect/address_map.h"
#include "inspect/task.h"
#include "inspect/waits.h"
#include "observe/timers.h"
#include "observe/tracer/control.h"

#include <linux/futex.h>
#include <sys/param.h>
#include <sys/syscall.h>

#define FIRST_LOOK (10 * CT_MILLISECOND)
#define EAGER_LOOK CT_MILLISECOND
#define NEXT_LOOK (100 * CT_MILLISECOND)

enum { MOST_THREADS = 64, LONGEST_LOOP = 96 };

typedef struct {
    int64_t look_at;
    int64_t gap; /* until the look after that */
    int64_t started;
    pid_t created[MOST_THREADS]; /* the latest; one that has not yet stopped is in no table */
    size_t created_count;
    bool suspects_any_code; /* and not only the handlers of faults */
    bool seems_to_spin;
    int64_t cpu_time; /* the child's, at the first look since its last stop; or 0 */
} prover;

typedef struct {
    ct_thread *thread;
    uint64_t sleeps; /* how often it has gone to sleep, or 0 if it is awake */
    bool must_be_held;
    bool is_held;
} suspect;

static uint64_t count_sleeps(pid_t thread) {
    uint64_t count = ct_task_status(thread, "voluntary_ctxt_switches", 10);
    return ct_task_read(thread).state == 'S' ? count : 0;
}

/* Any other stop is left to the tracer's loop. */
static bool await_step(ct_session *session, const ct_thread *thread) {
    ct_stop_kind kind;
    siginfo_t signal;
    return ct_thread_await(session, thread, ct_now() + NEXT_LOOK, &kind) &&
           kind == CT_STOP_SIGNAL && ct_ptrace_get_signal(thread->id, &signal) &&
           signal.si_signo == SIGTRAP && signal.si_code == TRAP_TRACE;
}

/* The kernel's own code reads a clock as if it were memory. */
static ct_mapping find_vdso(pid_t thread) {
    ct_text map = {0};
    ct_mapping vdso = {.end = UINTPTR_MAX};
    ct_mapping each;
    ct_address_map_read(&map, thread);
    for (const char *at = ct_text_string(&map); ct_address_map_next(&at, &each);)
        if (strncmp(each.path, "[vdso]", strlen("[vdso]")) == 0)
            vdso = each;
    ct_text_free(&map);
    return vdso;
}

static bool step(ct_session *session, suspect *spinner, const ct_mapping *vdso,
                 ct_registers *registers) {
    ct_thread *thread = spinner->thread;
    uintptr_t pc = ct_registers_pc(registers);
    uint8_t bytes[CT_INSTRUCTION_MAX];
    ct_instruction instruction;
    size_t size = ct_memory_read(thread->id, pc, bytes, sizeof bytes);
    if ((pc >= vdso->start && pc < vdso->end) ||
        !ct_instruction_decode(bytes, size, &instruction) ||
        !ct_instruction_is_transparent(&instruction))
        return false;
    thread->wants_step = true;
    ct_thread_resume(session, thread);
    spinner->is_held = await_step(session, thread);
    return spinner->is_held && ct_thread_end_step(thread) &&
           ct_ptrace_get_registers(thread->id, registers);
}

/* Two rounds with the same registers at every step have loaded and stored the same values, so a
 * third would too. */
static bool spins_for_ever(ct_session *session, suspect *spinner) {
    const ct_mapping vdso = find_vdso(spinner->thread->id);
    ct_registers round[LONGEST_LOOP];
    ct_registers now;
    size_t length = 0;
    if (!ct_ptrace_get_registers(spinner->thread->id, &now))
        return false;
    do {
        round[length++] = now;
        if (length == LONGEST_LOOP || !step(session, spinner, &vdso, &now))
            return false;
    } while (!ct_registers_same(&now, &round[0]));
    for (size_t i = 1; i <= length; i++)
        if (!step(session, spinner, &vdso, &now) || !ct_registers_same(&now, &round[i % length]))
            return false;
    return true;
}

static bool awaits_room(const ct_session *session, pid_t thread, const ct_syscall *call) {
    return session->capture.is_stalled &&
           (call->number == SYS_write || call->number == SYS_writev) &&
           ct_capture_carries(&session->capture, thread, (int)call->arguments[0]);
}

/* Only a thread that is held can be asked about its process's timers. A poll would notice that. */
static bool may_be_stuck(const prover *state, const ct_session *session, suspect *each) {
    const ct_thread *thread = each->thread;
    each->sleeps = count_sleeps(thread->id);
    const ct_syscall call = ct_task_syscall(thread->id);
    each->must_be_held =
        !each->sleeps || ct_syscall_awaits_signal(&call) || awaits_room(session, thread->id, &call);
    if (each->must_be_held)
        return each->sleeps || thread->handlers.count || thread->diverted_from ||
               state->seems_to_spin;
    /* Any code may rightly wait for a timer's handler, or for another process. */
    each->must_be_held = state->suspects_any_code;
    if (state->suspects_any_code && !(call.arguments[1] & FUTEX_PRIVATE_FLAG))
        return false;
    if (!session->plan->whole_tree)
        return ct_syscall_awaits_thread(&call);
    if (!ct_wait_is_internal(thread->id, &call, state->started, session->deadline))
        return false;
    each->must_be_held =
        (thread->handlers.count || thread->id == thread->process) &&
        call.number != SYS_rt_sigtimedwait &&
        (call.number == SYS_read || !ct_waiting_call_find(call.number)->descriptors);
    return true;
}

/* A sleeper's call must be one that our stop broke off, and not one that had just ended. Where
 * system calls are followed, it stops at that call's exit. */
static bool hold(ct_session *session, suspect *each) {
    const ct_thread *thread = each->thread;
    ct_stop_kind kind;
    ct_registers registers;
    if (thread->is_stepping || thread->is_held || thread->state != CT_THREAD_RUNNING ||
        (each->sleeps && each->sleeps != count_sleeps(thread->id)) ||
        !ct_ptrace_interrupt(thread->id) ||
        !ct_thread_await(session, thread, ct_now() + NEXT_LOOK, &kind) ||
        !ct_ptrace_get_registers(thread->id, &registers))
        return false;
    bool is_broken_off = ct_registers_show_interruption(&registers, thread->id);
    each->is_held =
        each->sleeps ? is_broken_off && (kind == CT_STOP_RESTING || kind == CT_STOP_SYSCALL_ENTRY)
                     : kind == CT_STOP_RESTING;
    return each->is_held;
}

/* A program at rest is no hang unless a handler is among the sleepers. Nothing outside may share
 * its memory, and each of its processes must have a thread to ask about timers. */
static bool is_self_contained(const suspect *suspects, size_t count) {
    bool is_handling = false;
    for (size_t i = 0; i < count; i++) {
        const ct_thread *thread = suspects[i].thread;
        is_handling |= thread->handlers.count > 0;
        bool can_be_asked = false;
        for (size_t j = 0; j < count; j++)
            can_be_asked |=
                suspects[j].must_be_held && suspects[j].thread->process == thread->process;
        ct_text map = {0};
        bool shares = suspects[i].must_be_held && (ct_address_map_read(&map, thread->id) ||
                                                   strstr(ct_text_string(&map), " rw-s "));
        ct_text_free(&map);
        if (shares || !can_be_asked)
            return false;
    }
    return is_handling;
}

/* A handler's watchdog may be meant to end a pause or a spin. A deadlock that it ends is still one.
 */
static bool may_get_a_signal(ct_session *session, ct_thread *held) {
    ct_stop stop;
    return !ct_stop_open(&stop, session, held, CT_STOP_RESTING) ||
           ct_stop_timers(&stop, NULL).may_expire || ct_task_due_signals(held->id);
}

/* Those that run are all held first, so that none can free another unseen. */
static bool are_all_stuck(const prover *state, ct_session *session, suspect *suspects,
                          size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!may_be_stuck(state, session, &suspects[i]))
            return false;
    if (session->plan->whole_tree && !is_self_contained(suspects, count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (suspects[i].must_be_held && !hold(session, &suspects[i]))
            return false;
    for (size_t i = 0; i < count; i++)
        if (!suspects[i].sleeps && !spins_for_ever(session, &suspects[i]))
            return false;
    for (size_t i = 0; i < count; i++)
        if (suspects[i].is_held && may_get_a_signal(session, suspects[i].thread))
            return false;
    for (size_t i = 0; i < count; i++)
        if (!suspects[i].is_held && suspects[i].sleeps != count_sleeps(suspects[i].thread->id))
            return false;
    return true;
}

static bool knows_every_thread(const prover *state, const ct_session *session) {
    for (size_t i = 0; i < MOST_THREADS && i < state->created_count; i++)
        if (!ct_threads_find(&session->threads, state->created[i]) &&
            !strchr("Z", ct_task_read(state->created[i]).state))
            return false;
    return true;
}

static bool is_proven(const prover *state, ct_session *session) {
    suspect suspects[MOST_THREADS] = {0};
    size_t count = 0;
    CT_EACH_THREAD (thread, &session->threads)
        suspects[count++].thread = thread;
    bool are_stuck =
        knows_every_thread(state, session) && are_all_stuck(state, session, suspects, count);
    for (size_t i = 0; i < count; i++)
        if (suspects[i].is_held)
            ct_thread_resume(session, suspects[i].thread);
    return are_stuck;
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    prover *state = self->state;
    unsigned long id = 0;
    if (stop->kind == CT_STOP_CREATING && ct_ptrace_get_message(stop->thread->id, &id))
        state->created[state->created_count++ % MOST_THREADS] = (pid_t)id;
    state->started = state->started ?: ct_now() - CT_SECOND;
    state->cpu_time = 0;
    state->gap = self->context ? EAGER_LOOK : NEXT_LOOK;
    state->look_at = ct_now() + (self->context ? EAGER_LOOK : FIRST_LOOK);
}

/* On a busy machine, a child that is awake has usually just not had its turn. */
static bool has_been_busy(prover *state, pid_t child) {
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(child, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return false;
    int64_t cpu_time = used.tv_sec * CT_SECOND + used.tv_nsec;
    state->cpu_time = state->cpu_time ?: cpu_time;
    return cpu_time - state->cpu_time >= EAGER_LOOK;
}

static int64_t on_tick(const ct_subscriber *self, ct_session *session, int64_t now) {
    prover *state = self->state;
    size_t count = session->threads.count;
    state->suspects_any_code = self->context && *(const bool *)self->context;
    if (!(session->seen->first_story || state->suspects_any_code) || !session->has_tracees ||
        session->untraced || session->has_execed != session->plan->whole_tree || count == 0 ||
        count > MOST_THREADS)
        return CT_NEVER;
    if (now < state->look_at)
        return state->look_at;
    state->look_at = now + state->gap;
    state->gap = MIN(2 * state->gap, NEXT_LOOK);
    state->seems_to_spin = state->suspects_any_code && has_been_busy(state, session->child);
    session->seen->is_deadlocked = session->seen->is_deadlocked || is_proven(state, session);
    if (session->seen->is_deadlocked)
        session->deadline = now;
    /* A stop may have come meanwhile, whose announcement we have used up. */
    return now;
}

ct_subscriber ct_deadlock_prover(void) {
    return (ct_subscriber){.state_size = sizeof(prover), .on_stop = on_stop, .on_tick = on_tick};
}

ct_subscriber ct_deadlock_prover_from(const bool *has_begun) {
    ct_subscriber subscriber = ct_deadlock_prover();
    subscriber.context = (void *)has_begun;
    return subscriber;
}
