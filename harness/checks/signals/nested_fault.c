/* nested-fault: the handler faults just after one of its writes. As a real bug would, the fault
 * comes again whenever the handler starts over and gets to the same point. */
#include "checks/signals/hostile.h"

#include "inspect/signals.h"
#include "observe/steering/local_fault.h"
#include "observe/tracer/control.h"

#include <stdio.h>

enum { MOST_POINTS = 5, MOST_POINTS_IF_SLOW = 3, RECOGNISED_BYTES = 16 };

typedef struct {
    const ct_crasher *crasher;
    unsigned point;
} nesting;

/* What tells one place in a report from another. */
typedef struct {
    unsigned point; /* counted from the handler's latest entry */
    uintptr_t pc;
    uintptr_t depth;              /* of the stack, since that entry */
    char start[RECOGNISED_BYTES]; /* of what has been written since, up to the first digit */
} spot;

typedef struct {
    ct_local_fault fault;
    spot now, chosen;
    size_t size_at_entry;
} nester;

static void note_spot(nester *state, const ct_transcript *so_far, const ct_stop *stop) {
    spot *now = &state->now;
    now->pc = ct_registers_pc(&stop->registers);
    now->depth =
        ct_thread_handling(stop->thread)->frame.return_sp - ct_registers_sp(&stop->registers);
    if (++now->point > 1)
        return;
    const char *text = so_far->text + state->size_at_entry;
    for (size_t i = 0; i < RECOGNISED_BYTES && state->size_at_entry + i < so_far->size &&
                       (text[i] < '0' || text[i] > '9');
         i++)
        now->start[i] = text[i];
}

static bool is_same_spot(const spot *one, const spot *other) {
    return one->point == other->point && one->pc == other->pc && one->depth == other->depth &&
           memcmp(one->start, other->start, sizeof one->start) == 0;
}

static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    ct_hostile *hostile = self->context;
    const nesting *plan = hostile->variant;
    nester *state = self->state;
    unsigned point = ct_report_point(hostile, stop);
    ct_local_fault_on_stop(&state->fault, stop);
    if (stop->kind == CT_STOP_HANDLER && stop->thread->id == hostile->scribe.thread) {
        state->now = (spot){0};
        state->size_at_entry = hostile->runs.hostile.size;
    }
    if (!point || stop->kind != CT_STOP_SYSCALL_EXIT || !stop->thread->handlers.count ||
        state->fault.stage == CT_IN_STUB || state->fault.code.stage)
        return;
    note_spot(state, &hostile->runs.hostile, stop);
    if (state->fault.stage ? !is_same_spot(&state->now, &state->chosen) : point != plan->point)
        return;
    state->chosen = state->now;
    hostile->runs.took_place = true;
    ct_local_fault_begin(&state->fault, stop, plan->crasher, "its handler");
}

/* The instruction is not shown to the handler: stepping it would hide its system calls. */
static void on_event(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    nester *state = self->state;
    if (event->kind != CT_EVENT_HANDLER)
        ct_local_fault_on_event(&state->fault, stop, event);
}

static void before_resume(const ct_subscriber *self, ct_stop *stop) {
    ct_shown_code_before_resume(&((nester *)self->state)->fault.code, stop);
}

static int64_t on_tick(const ct_subscriber *self, ct_session *session, int64_t now) {
    return ct_shown_code_on_tick(&((nester *)self->state)->fault.code, session, now);
}

static bool try_points(ct_hostile *hostile, const ct_crasher *crasher, ct_outcome *outcome) {
    const ct_subscriber steering = {.state_size = sizeof(nester),
                                    .on_stop = on_stop,
                                    .on_event = on_event,
                                    .before_resume = before_resume,
                                    .on_tick = on_tick};
    unsigned last = ct_report_points(hostile);
    unsigned tries = hostile->trial.type->starts_slowly ? MOST_POINTS_IF_SLOW : MOST_POINTS;
    nesting plan = {crasher, 0};
    hostile->variant = &plan;
    bool holds = true;
    for (unsigned i = 0; holds && i < tries; i++) {
        unsigned point = 1 + i * (last - 1) / (tries - 1);
        if (point == plan.point)
            continue;
        plan.point = point;
        char situation[96];
        (void)snprintf(situation, sizeof situation, "with a %s in the handler after %s %u of %u",
                       crasher->name, hostile->runs.calm.writes ? "write" : "system call", point,
                       last);
        holds = ct_hostile_try(hostile, steering, situation, outcome);
    }
    hostile->variant = NULL;
    return holds;
}

/* A fault whose signal is blocked, or has no handler, simply kills. Of the others, the likeliest is
 * tried, and the one that the handler is dealing with. */
void ct_check_nested_fault(ct_trial trial, ct_outcome *outcome) {
    static const char *const accidents[] = {"null-write", "truncated-mmap",
                                            "undefined-instruction"};
    ct_hostile hostile;
    trial.needs |= CT_NEEDS_BARE_SIGNALS; /* the fault could land under a lock of the wrapper's */
    if (!ct_hostile_begin(&hostile, trial, CT_CAUSE_NESTED_FAULT, outcome))
        return;
    const ct_crasher *own = hostile.calm.crasher;
    const ct_crasher *likeliest = NULL;
    uint64_t catchable = hostile.calm.catchable;
    for (size_t i = 0; i < CT_COUNT(accidents) && !likeliest; i++)
        if (catchable & ct_signal_bit(ct_crasher_find(accidents[i])->signo))
            likeliest = ct_crasher_find(accidents[i]);
    bool tries_own = (catchable & ct_signal_bit(own->signo)) && own->pc == CT_PC_AT &&
                     !(likeliest && likeliest->signo == own->signo);
    hostile.trial.until = NULL;
    if (!likeliest && !tries_own)
        ct_decide(&outcome->judgement, CT_PASSED,
                  "a fault inside the handler kills at once: its signal is blocked or not caught");
    else if ((!likeliest || try_points(&hostile, likeliest, outcome)) && tries_own)
        try_points(&hostile, own, outcome);
}
