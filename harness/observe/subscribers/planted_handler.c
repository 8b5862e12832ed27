#include "observe/subscribers/subscribers.h"

#include "arch/planted.h"
#include "base/memory.h"
#include "inspect/signals.h"
#include "observe/tracer/control.h"

#include <errno.h>
#include <sys/syscall.h>

/* A judge tells none from one and from more. */
enum { RUNS_KEPT = 16 };

static ct_chained read_arguments(const ct_stop *stop) {
    const ct_thread *thread = stop->thread;
    const uint64_t *arguments = stop->call.arguments;
    siginfo_t info = {0};
    bool is_whole = ct_memory_read(thread->id, arguments[1], &info, sizeof info) == sizeof info;
    ct_registers saved = {0};
    ct_registers_read_context(&saved, thread->id, arguments[2]);
    return (ct_chained){.serial = ++stop->session->seen->last_serial,
                        .fault = thread->handlers.count ? ct_thread_handling(thread)->serial : 0,
                        .process = thread->process,
                        .thread = thread->id,
                        .signo = (int)arguments[0],
                        .has_info = is_whole && info.si_signo == (int)arguments[0],
                        .code = info.si_code,
                        .address =
                            ct_is_sent(info.si_code) ? 0 : ct_without_tag((uintptr_t)info.si_addr),
                        .context_pc = ct_registers_pc(&saved),
                        .mask = ct_ptrace_mask(thread->id)};
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    ct_observation *seen = stop->session->seen;
    (void)self;
    if (!ct_stop_is_marked_call(stop, CT_PLANTED_MARK) || !seen->first_story ||
        seen->chained.count == RUNS_KEPT || !ct_session_catch_up(stop->session))
        return;
    ct_chained *run = CT_PUSH(&seen->chained);
    if (!ct_stop_check(stop, run != NULL, "cannot record the previous handler's run"))
        return;
    *run = read_arguments(stop);
    ct_session_publish(
        stop, (ct_event){CT_EVENT_CHAINED, run->serial, run->process, run->thread, .chained = run});
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    (void)self;
    return session->seen->ready && thread->handlers.count > 0;
}

ct_subscriber ct_planted_handler_recorder(void) {
    return (ct_subscriber){.on_stop = on_stop, .wants_syscalls = wants_syscalls};
}
