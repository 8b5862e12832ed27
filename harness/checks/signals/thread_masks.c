/* thread-masks: the masks of the subject's threads are read once each has settled. A new thread
 * starts with every signal blocked, and may then set a mask of its own. */
#include "checks/signals/lifecycle.h"

#include "base/memory.h"
#include "inspect/task.h"
#include "observe/tracer/control.h"
#include "run/steering.h"

#include <sys/syscall.h>

#define BETWEEN_LOOKS CT_MILLISECOND
#define ENOUGH_CPU_TIME (30 * CT_MILLISECOND)
/* Threads that wake often may never be seen asleep all at once. */
#define LONGEST_WAIT_FOR_QUIET (250 * CT_MILLISECOND)
#define LONGEST_SETTLING (3 * CT_SECOND)

typedef struct {
    pid_t first, process;
    int64_t since;
} onlooker;

typedef struct {
    bool was_settled;
    bool blocks;           /* when it last was */
    int64_t blocking_from; /* one more than its processor time, if it has blocked ever since */
    bool is_own_mask_read;
    uint64_t own_mask;
} watched;

static bool swaps_mask(long call) {
    return call == SYS_rt_sigsuspend || call == SYS_ppoll || call == SYS_pselect6 ||
           call == SYS_epoll_pwait || call == SYS_epoll_pwait2;
}

/* While a thread is in ppoll or its like, only ptrace shows the mask that it will go on with. */
static bool read_own_mask(ct_session *session, const ct_thread *thread, watched *known) {
    ct_stop_kind kind;
    ct_registers registers;
    if (!known->is_own_mask_read && ct_ptrace_interrupt(thread->id) &&
        ct_thread_await(session, thread, ct_now() + LONGEST_WAIT_FOR_QUIET, &kind) &&
        ct_ptrace_get_registers(thread->id, &registers) &&
        swaps_mask(ct_registers_syscall_number(&registers, thread->id))) {
        known->own_mask = ct_ptrace_mask(thread->id);
        known->is_own_mask_read = true;
    }
    return known->is_own_mask_read;
}

/* Returns whether it is settled now. While a thread is in sigwait, the kernel shows what it waits
 * for as unblocked. Only the C library's own threads and passing states block its own signals. */
static bool look_at(ct_session *session, const ct_thread *thread, watched *known,
                    ct_thread_masks *masks) {
    const ct_task task = ct_task_read(thread->id);
    const ct_syscall call = ct_task_syscall(thread->id);
    uint64_t awaited =
        call.number == SYS_rt_sigtimedwait ? ct_memory_word(thread->id, call.arguments[0]) : 0;
    if (!task.state || task.state == 'Z' ||
        ((awaited & CT_SIGNALS_OF_LIBC) && !(awaited & ~CT_SIGNALS_OF_LIBC)))
        return true;
    uint64_t mask = ct_task_status(thread->id, "SigBlk", 16) | awaited;
    bool is_asleep = task.state == 'S' && ct_task_read(thread->id).state == 'S';
    if (swaps_mask(call.number)) {
        is_asleep = is_asleep && read_own_mask(session, thread, known);
        mask = known->own_mask;
    }
    bool blocks = mask & ct_signal_bit(masks->signo);
    /* A busy thread may be in a handler, or in a short section with every signal blocked. */
    known->blocking_from = blocks ? known->blocking_from ?: task.cpu_time + 1 : 0;
    bool is_settled = is_asleep || (task.cpu_time - known->blocking_from >= ENOUGH_CPU_TIME &&
                                    !swaps_mask(call.number) &&
                                    (mask & CT_SIGNALS_OF_LIBC) != CT_SIGNALS_OF_LIBC);
    known->was_settled |= is_settled;
    known->blocks = is_settled ? blocks : known->blocks;
    masks->threads++;
    masks->unsettled += !known->was_settled;
    if (known->blocks && !masks->blocking++)
        memcpy(masks->name, task.name, sizeof masks->name);
    return is_settled;
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    if (event->kind != CT_EVENT_READY)
        return;
    *(onlooker *)self->state = (onlooker){event->thread, event->process, ct_now()};
    ct_session_set_timeout(stop->session, stop->session->plan->timeout_ms);
    stop->thread->is_held = true;
}

static int64_t on_tick(const ct_subscriber *self, ct_session *session, int64_t now) {
    const onlooker *state = self->state;
    ct_thread_masks *masks = self->context;
    if (!state->first || masks->is_taken)
        return CT_NEVER;
    *masks = (ct_thread_masks){.signo = masks->signo};
    uint64_t known = 0;
    bool is_quiet = true;
    CT_EACH_THREAD (thread, &session->threads) {
        known += thread->process == state->process;
        if (thread->process == state->process && thread->id != state->first)
            is_quiet &= look_at(session, thread, ct_thread_state_of(self, thread), masks);
    }
    is_quiet |= !masks->unsettled && now - state->since >= LONGEST_WAIT_FOR_QUIET;
    masks->is_taken = now - state->since >= LONGEST_SETTLING || now >= session->deadline ||
                      (is_quiet && known >= ct_task_status(state->first, "Threads", 10));
    if (masks->is_taken)
        ct_subject_dismiss(session);
    return now + BETWEEN_LOOKS;
}

void ct_check_thread_masks(ct_trial trial, ct_outcome *outcome) {
    ct_thread_masks masks = {.signo = trial.signo};
    const ct_crasher never_sent = ct_sent_signal(trial.signo);
    trial.crasher = &never_sent;
    trial.needs |= CT_NEEDS_BARE_SIGNALS; /* those sanitizers have a thread of their own */
    trial.plan.stop_at_ready = true;
    trial.subscribers[0] = (ct_subscriber){&masks, sizeof(onlooker), sizeof(watched),
                                           .on_event = on_event, .on_tick = on_tick};
    trial.claims.measured = &masks;
    ct_try(trial, outcome);
}
