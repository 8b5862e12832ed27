/* A copy has a session of its own, inside a stop of the original's. It borrows the original's pipes
 * and mailbox, and is told the original's process id. It is abandoned before any system call that
 * would reach outside its own memory. */
#include "observe/interrupt/copy.h"

#include "arch/planted.h"
#include "base/memory.h"
#include "inspect/task.h"
#include "observe/launch/collect.h"
#include "observe/sanitizers/blind_spots.h"
#include "observe/sanitizers/sanitizers.h"
#include "observe/subscribers/subscribers.h"
#include "observe/timers.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"
#include "observe/tracer/tracer.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define TIME_TO_COPY (10 * CT_SECOND)

static bool is_private(const ct_syscall *call) {
    static const long always[] = {
        SYS_rt_sigreturn, SYS_getpid,    SYS_exit_group,    SYS_rt_sigprocmask, SYS_rt_sigaction,
        SYS_sigaltstack,  SYS_futex,     SYS_rt_sigpending, SYS_rt_sigsuspend,  SYS_brk,
        SYS_munmap,       SYS_mprotect,  SYS_mremap,        SYS_sched_yield,    SYS_clock_nanosleep,
        SYS_nanosleep,    SYS_gettid,    SYS_getppid,       SYS_getuid,         SYS_geteuid,
        SYS_fstat,        SYS_getrandom, SYS_newfstatat};
    for (size_t i = 0; i < CT_COUNT(always); i++)
        if (call->number == always[i])
            return true;
    if (call->number == SYS_write || call->number == SYS_writev)
        return call->arguments[0] == STDOUT_FILENO || call->arguments[0] == STDERR_FILENO;
    return call->number == SYS_mmap && !(call->arguments[3] & MAP_SHARED);
}

/* Memory that a fork shares, leaves out or wipes. The mailbox is put back after each copy. */
static bool has_uncopied_memory(const ct_stop *stop) {
    ct_text map = ct_task_entry(stop->thread->id, "smaps");
    bool has = map.size == 0;
    uintptr_t start = 0;
    char *rest = NULL;
    for (char *line = has ? NULL : strtok_r(map.data, "\n", &rest); line && !has;
         line = strtok_r(NULL, "\n", &rest)) {
        char *end = NULL;
        uintptr_t number = strtoull(line, &end, 16);
        start = *end == '-' ? number : start;
        has = strstr(line, "VmFlags:") == line && start != (uintptr_t)stop->session->mailbox &&
              (strstr(line, " sh") || strstr(line, " dc") || strstr(line, " wf"));
    }
    ct_text_free(&map);
    return has;
}

static bool is_captured(const ct_stop *stop, int descriptor, int stream) {
    return ct_task_pipe(stop->thread->id, descriptor) ==
           ct_task_pipe(getpid(), stop->session->capture.write_ends[stream]);
}

/* A seccomp filter of the body's own might kill it for the calls that we make in it. */
static bool has_unshared_state(ct_stop *stop) {
    pid_t thread = stop->thread->id;
    return ct_task_status(thread, "Threads", 10) > 1 || ct_task_status(thread, "SigPnd", 16) ||
           ct_task_status(thread, "ShdPnd", 16) ||
           ct_task_status(thread, "Seccomp", 10) != ct_task_status(gettid(), "Seccomp", 10) ||
           ct_task_status(thread, "Seccomp_filters", 10) !=
               ct_task_status(gettid(), "Seccomp_filters", 10) ||
           !is_captured(stop, STDOUT_FILENO, CT_CAPTURE_OUT) ||
           !is_captured(stop, STDERR_FILENO, CT_CAPTURE_ERR) || has_uncopied_memory(stop) ||
           ct_stop_timers(stop, NULL).may_expire;
}

bool ct_copier_prepare(ct_copier *copier, ct_stop *original) {
    ct_session *session = original->session;
    bool is_after_call = original->kind == CT_STOP_SYSCALL_EXIT;
    copier->original = original;
    if (is_after_call || !copier->has_looked) {
        ct_session_catch_up(session);
        ct_capture_drain(&session->capture, session->seen);
    }
    copier->has_looked &= !is_after_call || is_private(&original->call);
    /* A copy's observation starts with no story and no finding. */
    if (session->threads.count > 1 || session->untraced || session->seen->first_story ||
        session->seen->findings.count || session->capture.unconfirmed.count ||
        session->seen->out.dropped || session->seen->err.dropped)
        return copier->has_looked = false;
    if (!copier->has_looked)
        copier->has_unshared_state = has_unshared_state(original);
    copier->has_looked = true;
    return !copier->has_unshared_state;
}

static bool run_to(const ct_stop *stop, ct_pace pace, ct_stop_kind wanted) {
    ct_stop_kind kind;
    /* The stop is taken, or the copy's wait loop would get it. */
    return ct_ptrace_resume(stop->thread->id, pace, 0) &&
           ct_thread_await(stop->session, stop->thread, ct_now() + TIME_TO_COPY, &kind) &&
           waitpid(stop->thread->id, NULL, WNOHANG | (int)__WALL) > 0 && kind == wanted;
}

/* After a fork, the first write to a page faults, and a fault makes a store-exclusive fail. With a
 * fork before each try, its loop would never end. */
static void unshare_atomic_target(const ct_stop *stop) {
    pid_t thread = stop->thread->id;
    uintptr_t target = ct_registers_atomic_target(&stop->registers, thread);
    char byte = 0;
    if (target && ct_memory_read(thread, target, &byte, 1))
        ct_memory_patch(thread, target, &byte, 1);
}

/* Returns the copy, which has the original's parent and is traced; or 0. */
static pid_t clone_stopped(ct_copier *copier) {
    const ct_stop *stop = copier->original;
    pid_t thread = stop->thread->id;
    const uint8_t *instruction = ct_instruction_find_syscall(
        (const uint8_t *)ct_planted_start, (size_t)(ct_planted_end - ct_planted_start));
    ct_registers registers = stop->registers;
    ct_registers_begin_syscall(&registers, (uintptr_t)instruction,
                               &(ct_syscall){SYS_clone, {CLONE_PARENT | SIGCHLD}});
    unsigned long copy = 0;
    ct_ptrace_get_scalable(thread, &copier->scalable);
    ct_breakpoints_lift(stop);
    /* The copy keeps the pin, and is abandoned if it asks about that. */
    ct_pin_here(&stop->thread->pin, thread);
    bool is_made = ct_ptrace_set_registers(thread, &registers) &&
                   run_to(stop, CT_RUN_FREELY, CT_STOP_CREATING) &&
                   ct_ptrace_get_message(thread, &copy) &&
                   run_to(stop, CT_RUN_TO_SYSCALL, CT_STOP_SYSCALL_ENTRY) &&
                   ct_ptrace_set_registers(thread, &stop->registers) &&
                   ct_ptrace_set_scalable(thread, &copier->scalable);
    ct_unpin(&stop->thread->pin, thread);
    ct_breakpoints_put_back(stop->session, stop->thread);
    unshare_atomic_target(stop);
    if (!is_made && copy)
        kill((pid_t)copy, SIGKILL);
    return is_made ? (pid_t)copy : 0;
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    ct_copier *copier = self->context;
    ct_stepping_notice_delivery(copier->stepping, stop);
    if (!copier->stepping->is_sent) {
        ct_registers registers = copier->original->registers;
        ct_registers_reveal(&registers, &stop->registers);
        ct_stop_set_registers(stop, &registers);
        ct_ptrace_set_scalable(stop->thread->id, &copier->scalable);
        ct_ptrace_stop_at_exit(stop->thread->id, stop->session->plan->stop_at_exit);
        ct_stepping_send(copier->stepping, stop);
    } else if (stop->kind == CT_STOP_SYSCALL_ENTRY && !is_private(&stop->call)) {
        copier->is_abandoned = true;
        ct_session_end(stop->session, (ct_end){CT_END_FINISHED, 0});
    } else if (stop->kind == CT_STOP_SYSCALL_EXIT &&
               (stop->call.number == SYS_getpid || stop->call.number == SYS_gettid)) {
        ct_registers registers = stop->registers;
        ct_registers_set_result(&registers, (uintptr_t)copier->original->thread->id);
        ct_stop_set_registers(stop, &registers);
    }
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    (void)session, (void)thread;
    return ((const ct_copier *)self->context)->stepping->is_sent;
}

static void inherit_output(ct_output *output, const ct_output *original) {
    *output = *original;
    output->text = (ct_text){0};
    if (original->text.size)
        ct_output_append(output, original->text.data, original->text.size);
}

static void follow(ct_session *copy, ct_copier *copier, ct_subscribers *subscribers) {
    ct_subscribe_first(subscribers, ct_blind_spot_finder());
    ct_subscribe_first(subscribers, ct_handler_follower());
    ct_subscribe(subscribers, ct_report_hooks());
    ct_subscribe(subscribers,
                 (ct_subscriber){copier, .on_stop = on_stop, .wants_syscalls = wants_syscalls});
    ct_session_start(copy, subscribers);
    ct_session_catch_up(copy);
    ct_tracer_run(copy);
    ct_session_close(copy);
    ct_session_collect(copy);
}

void ct_observe_copy(ct_copier *copier, ct_plan *plan, ct_subscribers *subscribers,
                     ct_observation *seen) {
    ct_session *original = copier->original->session;
    copier->is_abandoned = false;
    seen->child = clone_stopped(copier);
    if (!seen->child) {
        ct_session_fail(original, "cannot copy the child", 0);
        ct_observation_fail(seen, original->seen->error, 0);
        return;
    }
    plan->is_copy = true;
    /* Its exit shows as a system call, so a last stop would serve only to look for findings. */
    plan->stop_at_exit &= original->runtimes->tools != 0;
    inherit_output(&seen->out, &original->seen->out);
    inherit_output(&seen->err, &original->seen->err);
    ct_session copy = {.plan = plan,
                       .seen = seen,
                       .mailbox = original->mailbox,
                       .capture = original->capture,
                       .waiter = original->waiter,
                       .runtimes = original->runtimes,
                       .child = seen->child,
                       .shared_modules = original->shared_modules};
    copy.capture.unconfirmed = (ct_findings){0};
    copy.capture.report_line = (ct_text){0};
    ct_mailbox saved;
    memcpy(&saved, original->mailbox, sizeof saved);
    follow(&copy, copier, subscribers);
    memcpy(original->mailbox, &saved, sizeof saved);
    original->waiter = copy.waiter;
    free(copy.capture.unconfirmed.items);
    ct_text_free(&copy.capture.report_line);
}
