/* Names the functions on the stack at a fault, at a sanitizer's report, and at its exit. */
#include "observe/subscribers/subscribers.h"

#include "observe/tracer/breakpoints.h"
#include "observe/tracer/control.h"

#include <errno.h>

enum { DEPTH_LIMIT = 1 << 18, REPORT_LIMIT = 16 };

/* A recursion has many frames, but few places. */
static void name_frames(ct_symbols *symbols, const ct_frame *frames, size_t count, ct_text *names) {
    uintptr_t named[509] = {0};
    for (const ct_frame *frame = frames; frame < frames + count; frame++) {
        uintptr_t *slot = &named[frame->pc % CT_COUNT(named)];
        if (*slot != frame->pc)
            ct_symbols_add_functions(symbols, frame->pc - frame->is_return_address, names);
        *slot = frame->pc;
    }
    ct_text_add(names, "%s", count == DEPTH_LIMIT ? CT_MORE_CALLERS : "");
}

static void add_callers(const ct_stop *stop, ct_text *names) {
    int64_t start = ct_now();
    ct_frame *frames = calloc(DEPTH_LIMIT, sizeof *frames);
    ct_symbols *symbols = frames ? ct_symbols_open_live(stop->thread->id) : NULL;
    if (symbols)
        name_frames(symbols, frames,
                    ct_stack_list(stop->thread->id, &stop->registers, frames, DEPTH_LIMIT), names);
    if (!frames || names->failed)
        ct_session_fail(stop->session, "cannot record the callers", ENOMEM);
    ct_symbols_close(symbols);
    free(frames);
    ct_session_excuse(stop->session, start);
}

/* A VM's many harmless faults are not worth a walk each. */
static void on_fault(const ct_stop *stop, const ct_fault *fault) {
    ct_observation *seen = stop->session->seen;
    if (fault != ct_story_root(fault->story) ||
        (fault->story->is_familiar && fault != ct_first_fault(seen) &&
         !ct_stop_signal_is_fatal(stop, fault->signo)))
        return;
    ct_text names = {0};
    add_callers(stop, &names);
    if (names.size)
        ct_story_find(fault->story, fault->serial)->callers =
            ct_observation_keep(seen, names.data, names.size);
    ct_text_free(&names);
}

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    const ct_mailbox *mailbox = stop->session->mailbox;
    (void)self;
    if (event->kind == CT_EVENT_FAULT && stop->session->seen->ready)
        on_fault(stop, event->fault);
    else if (event->kind == CT_EVENT_EXITING && mailbox->sanitizer_died && !mailbox->exited &&
             !event->signo)
        add_callers(stop, &stop->session->seen->finding_callers);
}

/* UBSan's report lists no callers, and the body may go on after it. */
static void on_start(const ct_subscriber *self, ct_session *session) {
    if (session->runtimes->empty_ubsan_hook && !session->seen->is_recorded &&
        !session->plan->whole_tree)
        ct_breakpoint_set(self, session, TAILQ_FIRST(&session->threads.list),
                          session->runtimes->empty_ubsan_hook);
}

static void on_breakpoint(const ct_subscriber *self, ct_stop *stop) {
    unsigned *reports = self->state;
    ct_text names = {0};
    add_callers(stop, &names);
    /* A linker may have folded the hook together with other empty functions. */
    if (strstr(ct_text_string(&names), "__ubsan"))
        ct_text_append(&stop->session->seen->finding_callers, names.data, names.size);
    ct_text_free(&names);
    if (++*reports == REPORT_LIMIT)
        ct_breakpoint_clear(self, stop, ct_registers_pc(&stop->registers));
}

ct_subscriber ct_caller_finder(void) {
    return (ct_subscriber){.state_size = sizeof(unsigned),
                           .on_start = on_start,
                           .on_event = on_event,
                           .on_breakpoint = on_breakpoint};
}
