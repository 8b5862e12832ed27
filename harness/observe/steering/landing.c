/* A jump out of a handler is otherwise noticed only at the thread's next stop, wherever that is. */
#include "observe/steering/steering.h"

#include "base/memory.h"
#include "observe/faults/faults.h"
#include "observe/places.h"
#include "observe/program/readiness.h"
#include "observe/tracer/breakpoints.h"

enum { MOST_STEPS = 20000 };

typedef struct {
    bool has_searched;
    pid_t jumper;
    unsigned steps;
    bool is_at_branch;
} landing;

static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    static const char *const jumps[] = {"siglongjmp", "__longjmp_chk"}; /* longjmp is the first */
    landing *state = self->state;
    if (event->kind != CT_EVENT_HANDLER || state->has_searched ||
        event->fault->story != stop->session->seen->first_story)
        return;
    state->has_searched = true;
    for (size_t i = 0; i < CT_COUNT(jumps); i++)
        ct_break_at_function(self, stop, jumps[i], 0);
}

static void on_breakpoint(const ct_subscriber *self, ct_stop *stop) {
    const ct_story *first = stop->session->seen->first_story;
    const ct_thread *thread = stop->thread;
    landing *state = self->state;
    if (ct_story_last(first)->outcome != CT_FATAL)
        ct_breakpoint_clear(self, stop, ct_registers_pc(&stop->registers));
    else if (thread->handlers.count && thread->handlers.items[0].story == first)
        *state = (landing){.has_searched = true, .jumper = thread->id};
}

/* longjmp restores the stack pointer, and then ends in a branch. */
static void before_resume(const ct_subscriber *self, ct_stop *stop) {
    landing *state = self->state;
    if (stop->thread->id != state->jumper)
        return;
    ct_story *first = stop->session->seen->first_story;
    ct_faults_notice_jumps(stop, false);
    ct_fault *last = ct_story_find(first, ct_story_last(first)->serial);
    if (stop->thread->signal_due || ++state->steps > MOST_STEPS) {
        state->jumper = 0;
    } else if (last->outcome == CT_JUMP && state->is_at_branch && stop->kind == CT_STOP_STEP) {
        last->landing = ct_stop_here(stop);
        state->jumper = 0;
    } else {
        uint8_t bytes[CT_INSTRUCTION_MAX];
        ct_instruction next = {0};
        size_t size =
            ct_memory_read(state->jumper, ct_registers_pc(&stop->registers), bytes, sizeof bytes);
        state->is_at_branch = ct_instruction_decode(bytes, size, &next) && next.is_branch;
        stop->thread->wants_step |= stop->kind != CT_STOP_SYSCALL_ENTRY &&
                                    ct_instruction_find_syscall(bytes, size) != bytes;
    }
}

static bool wants_syscalls(const ct_subscriber *self, const ct_session *session,
                           const ct_thread *thread) {
    (void)session;
    return thread->id == ((const landing *)self->state)->jumper;
}

ct_subscriber ct_landing_finder(void) {
    return (ct_subscriber){.state_size = sizeof(landing),
                           .on_event = on_event,
                           .on_breakpoint = on_breakpoint,
                           .before_resume = before_resume,
                           .wants_syscalls = wants_syscalls};
}
