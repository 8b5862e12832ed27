#include "checks/async/delivery.h"

#include "base/memory.h"
#include "checks/signals/unsafe.h"
#include "inspect/task.h"
#include "judge/async.h"
#include "observe/places.h"
#include "observe/timers.h"
#include "observe/tracer/control.h"
#include "observe/tracer/detour.h"
#include "run/steering.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>

#define BETWEEN_LOOKS (2 * CT_MILLISECOND)
/* A handler is taken to wait once it has had this much processor time, or sleeps so long after. */
#define LONGEST_SLEEP CT_SECOND
#define LONGEST_WORK (300 * CT_MILLISECOND)

/* No call sets errno to this. */
enum { MARKER = 0x63740e };

typedef struct {
    const ct_trial *trial;
    ct_async_measure measure;
    ct_async_run run;
    pid_t victim;
    uint32_t serial;  /* of the delivery that is followed */
    int64_t cpu_time; /* of the victim, by then */
    int64_t entered;
    siginfo_t tick; /* its code is SI_USER unless the signal is a timer's */
    uintptr_t errno_at;
    bool has_failed_write;
    ct_watch watch;
} delivery;

/* A handler that logs keeps errno only for as long as its write succeeds. */
static void prepare_errno(delivery *check, ct_stop *stop) {
    static const char *const names[] = {"__errno_location", NULL};
    uintptr_t function = 0;
    if (!ct_subject_find(check->trial->type, stop, names, &function) ||
        !ct_subject_call(stop, function, 0, &check->errno_at))
        return;
    for (uint64_t file = STDOUT_FILENO; file <= STDERR_FILENO; file++)
        ct_call_kernel(stop, (ct_syscall){SYS_close, {file}}, &(uintptr_t){0});
}

/* A profiler may drop a signal that did not come from its own timer. */
static void prepare_tick(delivery *check, ct_stop *stop) {
    ct_action action;
    check->tick = (siginfo_t){.si_signo = check->run.signo, .si_code = SI_USER};
    if (ct_subject_action(stop, check->run.signo, &action) && (action.flags & SA_SIGINFO))
        ct_stop_timers(stop, &check->tick);
}

/* A thread that blocks the signal stands in for one that does not. */
static void prepare(delivery *check, ct_stop *stop) {
    check->victim = stop->thread->id;
    prepare_tick(check, stop);
    if (check->measure == CT_MEASURE_ERRNO)
        prepare_errno(check, stop);
    if (check->measure == CT_MEASURE_CALLS)
        ct_watch_unsafe_functions(&check->watch, check->trial->type, stop);
    check->run.watched = check->watch.functions.count;
    ct_ptrace_set_mask(check->victim,
                       ct_ptrace_mask(check->victim) & ~ct_signal_bit(check->run.signo));
    stop->session->seen->blocked_signal = 0;
}

/* The thread stands in for one that a tick is on its way to. */
static void uninstall_under_tick(delivery *check, ct_stop *stop) {
    ct_async_run *run = &check->run;
    uintptr_t hook = 0;
    if (!ct_subject_find_hook(check->trial, stop, CT_HOOK_UNINSTALL, &hook) ||
        !ct_stop_check(stop, tgkill(stop->thread->process, stop->thread->id, run->signo) == 0,
                       "cannot send the signal"))
        return;
    if (!ct_call_function(stop, hook, 0, (const uint64_t[6]){0}, stop->session->deadline,
                          &(uintptr_t){0})) {
        ct_session_give_up(stop->session, "the function of --uninstall was cut short (%s)",
                           strerror(errno));
    } else if (ct_subject_action(stop, run->signo, &run->after)) {
        run->is_pending = ct_task_has_signal(stop->thread->id, "SigPnd", run->signo);
        ct_subject_dismiss(stop->session);
    }
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    delivery *check = self->context;
    ct_async_run *run = &check->run;
    if (event->kind == CT_EVENT_READY && check->measure == CT_MEASURE_UNINSTALL) {
        uninstall_under_tick(check, stop);
    } else if (event->kind == CT_EVENT_READY) {
        prepare(check, stop);
    } else if (event->kind == CT_EVENT_CALL && !stop->session->seen->backtraces.count) {
        ct_stop_take_backtrace(stop);
    } else if (event->kind == CT_EVENT_HANDLER && event->thread == check->victim &&
               event->fault->signo == run->signo && !check->serial) {
        check->serial = event->fault->serial;
        check->entered = ct_now();
        check->cpu_time = ct_task_read(check->victim).cpu_time;
        if (check->tick.si_code != SI_USER)
            ct_stop_write(stop, ct_registers_argument(&stop->registers, 1), &check->tick,
                          sizeof check->tick);
        if (check->errno_at)
            ct_stop_write(stop, check->errno_at, &run->errno_before, sizeof run->errno_before);
    } else if (event->kind == CT_EVENT_RESUMED && event->fault->serial == check->serial) {
        ct_memory_read(event->thread, check->errno_at, &run->errno_after, sizeof run->errno_after);
        /* One that raises the signal again under the default action ends the process. */
        run->has_returned =
            ct_subject_action(stop, run->signo, &run->after) &&
            (run->after.handler || !ct_task_has_signal(event->thread, "SigPnd", run->signo));
        ct_subject_dismiss(stop->session);
    }
}

static bool never_blocks(pid_t thread, uint64_t descriptor) {
    char entry[32];
    (void)snprintf(entry, sizeof entry, "fdinfo/%d", (int)descriptor);
    ct_text text = ct_task_entry(thread, entry);
    const char *flags = strstr(ct_text_string(&text), "flags:");
    bool is_so = flags && (strtol(flags + strlen("flags:"), NULL, 8) & O_NONBLOCK);
    ct_text_free(&text);
    return is_so;
}

static bool awaits_call(const ct_subscriber *self, const ct_session *session,
                        const ct_thread *thread) {
    const delivery *check = self->context;
    (void)session;
    return check->serial && thread->id == check->victim &&
           (check->measure == CT_MEASURE_WAITS || (check->errno_at && !check->has_failed_write));
}

/* The pipe by which a handler wakes an event loop may be full. */
static void fail_a_write(delivery *check, ct_stop *stop) {
    if (stop->call.number != SYS_write ||
        !ct_task_pipe(check->victim, (int)stop->call.arguments[0]) ||
        !never_blocks(check->victim, stop->call.arguments[0]))
        return;
    ct_registers registers = stop->registers;
    ct_registers_set_result(&registers, (uintptr_t)-EAGAIN);
    ct_stop_set_registers(stop, &registers);
    check->has_failed_write = true;
}

static void note_wait(ct_async_run *run, const ct_syscall *call) {
    int whom = (int)call->arguments[0];
    if (call->number == SYS_wait4)
        *(whom == -1 || whom == 0 ? &run->reaps_any : &run->reaps_by_id) = true;
    else if (call->number == SYS_waitid && !(call->arguments[3] & WNOWAIT))
        *(whom == P_ALL || (whom == P_PGID && !(int)call->arguments[1]) ? &run->reaps_any
                                                                        : &run->reaps_by_id) = true;
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    delivery *check = self->context;
    if (stop->kind != CT_STOP_SYSCALL_EXIT || !awaits_call(self, stop->session, stop->thread))
        return;
    if (check->measure == CT_MEASURE_WAITS)
        note_wait(&check->run, &stop->call);
    else
        fail_a_write(check, stop);
}

/* A collector's stop signal parks a thread until the collector, which never asked, releases it. */
static int64_t look_for_waiting(const ct_subscriber *self, ct_session *session, int64_t now) {
    delivery *check = self->context;
    if (!check->serial || session->over)
        return CT_NEVER;
    const ct_syscall call = ct_task_syscall(check->victim);
    bool is_parked = ct_syscall_awaits_signal(&call) || ct_syscall_awaits_thread(&call) ||
                     call.number == SYS_rt_sigtimedwait;
    CT_EACH_THREAD (thread, &session->threads)
        is_parked = is_parked && ct_task_read(thread->id).state == 'S';
    const ct_task task = ct_task_read(check->victim);
    check->run.waits = is_parked || now >= session->deadline ||
                       (task.state == 'S' && now - check->entered > LONGEST_SLEEP) ||
                       task.cpu_time - check->cpu_time > LONGEST_WORK;
    /* A profiler's tick is no protocol, so the standing rules deal with its hang. */
    if (check->run.waits && check->run.signo != SIGPROF)
        ct_subject_dismiss(session);
    return now + BETWEEN_LOOKS;
}

void ct_try_delivery(ct_trial trial, ct_async_measure measure, ct_outcome *outcome) {
    const ct_crasher sent = ct_sent_signal(trial.signo);
    delivery check = {&trial, measure, .run = {trial.signo, .errno_before = MARKER}};
    trial.crasher = &sent;
    trial.plan.extra_signal = trial.signo;
    trial.subscribers[0] =
        (ct_subscriber){&check, .on_stop = on_stop, .on_event = on_event,
                        .wants_syscalls = awaits_call, .on_tick = look_for_waiting};
    trial.subscribers[1] = ct_call_watcher(&check.watch);
    trial.claims.measured = &check.run;
    ct_try(trial, outcome);
    free(check.watch.functions.items);
}
