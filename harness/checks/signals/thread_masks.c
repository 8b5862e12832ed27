/* thread-masks: the masks of the subject's threads are read once each has settled. A new thread
 * starts with every signal blocked, and may then set a mask of its own. */
#include "checks/signals/lifecycle.h"

#include "base/memory.h"
#include "inspect/task.h"
#include "observe/session.h"
#include "run/steering.h"

#include <sys/syscall.h>

#define BETWEEN_LOOKS CT_MILLISECOND
#define ENOUGH_CPU_TIME (30 * CT_MILLISECOND)
#define LONGEST_SETTLING (3 * CT_SECOND)

typedef struct {
    pid_t first, process;
    int64_t settles_by;
} onlooker;

/* While a thread is in sigwait, the kernel shows what it waits for as unblocked. */
static uint64_t awaited_signals(pid_t thread) {
    const ct_syscall call = ct_task_syscall(thread);
    return call.number == SYS_rt_sigtimedwait ? ct_memory_word(thread, call.arguments[0]) : 0;
}

/* Only the C library's own threads, and its own passing states, block its own signals. */
static void look_at(pid_t thread, ct_thread_masks *masks) {
    const ct_task task = ct_task_read(thread);
    if (!task.state || task.state == 'Z')
        return;
    uint64_t awaited = awaited_signals(thread);
    uint64_t mask = ct_task_status(thread, "SigBlk", 16) | awaited;
    bool is_asleep = task.state == 'S' && ct_task_read(thread).state == 'S';
    bool is_settled = is_asleep || (task.cpu_time >= ENOUGH_CPU_TIME &&
                                    (mask & CT_SIGNALS_OF_LIBC) != CT_SIGNALS_OF_LIBC);
    if ((awaited & CT_SIGNALS_OF_LIBC) && !(awaited & ~CT_SIGNALS_OF_LIBC))
        return;
    masks->threads++;
    masks->unsettled += !is_settled;
    if (is_settled && (mask & ct_signal_bit(masks->signo)) && !masks->blocking++)
        memcpy(masks->name, task.name, sizeof masks->name);
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    if (event->kind != CT_EVENT_READY)
        return;
    *(onlooker *)self->state =
        (onlooker){event->thread, event->process, ct_now() + LONGEST_SETTLING};
    stop->thread->is_held = true;
}

static int64_t on_tick(const ct_subscriber *self, ct_session *session, int64_t now) {
    const onlooker *state = self->state;
    ct_thread_masks *masks = self->context;
    if (!state->first || masks->is_taken)
        return CT_NEVER;
    *masks = (ct_thread_masks){.signo = masks->signo};
    uint64_t known = 0;
    CT_EACH_THREAD (thread, &session->threads) {
        known += thread->process == state->process;
        if (thread->process == state->process && thread->id != state->first)
            look_at(thread->id, masks);
    }
    masks->is_taken = now >= state->settles_by || now >= session->deadline ||
                      (!masks->unsettled && known >= ct_task_status(state->first, "Threads", 10));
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
    trial.subscribers[0] =
        (ct_subscriber){&masks, sizeof(onlooker), .on_event = on_event, .on_tick = on_tick};
    trial.claims.measured = &masks;
    ct_try(trial, outcome);
}
