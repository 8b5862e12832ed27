#include "observe/sanitizers/sanitizers.h"

#include "inspect/sanitizers/runtimes.h"
#include "observe/child/sanitizers.h"
#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"

/* A linker may have folded the hook together with empty functions that are called all the time. */
enum { HIT_LIMIT = 256 };

static void on_start(const ct_subscriber *self, ct_session *session) {
    const ct_runtimes *runtimes = session->runtimes;
    const uintptr_t hooks[] = {runtimes->empty_ubsan_hook, runtimes->empty_tsan_hook};
    for (size_t i = 0; i < CT_COUNT(hooks); i++)
        if (hooks[i])
            session->capture.has_report_hooks |=
                ct_breakpoint_set(self, session, TAILQ_FIRST(&session->threads.list), hooks[i]);
}

static void on_breakpoint(const ct_subscriber *self, ct_stop *stop) {
    uintptr_t hook = ct_registers_pc(&stop->registers);
    unsigned *hits = self->state;
    if (++*hits >= HIT_LIMIT)
        ct_breakpoint_clear(self, stop, hook);
    void (*ours)(void) = hook == stop->session->runtimes->empty_ubsan_hook
                             ? ct_sanitizers_before_report
                             : ct_sanitizers_after_report;
    if (ours == ct_sanitizers_before_report) {
        ct_capture_drain(&stop->session->capture, stop->session->seen);
        stop->session->capture.is_report_next = true;
    }
    ct_stop_set_pc(stop, (uintptr_t)ours + stop->session->code_shift);
}

ct_subscriber ct_report_hooks(void) {
    return (ct_subscriber){
        .state_size = sizeof(unsigned), .on_start = on_start, .on_breakpoint = on_breakpoint};
}
