/* bad-stack: as the null write's signal is about to be delivered, part of its frame is spoilt. */
#include "checks/signals/hostile.h"

#include "observe/tracer/control.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    ct_frame_part part;
    uintptr_t garbage;
} damage;

/* This comes before the fault is recorded, so its story has the same registers as its handler. */
static void on_stop(const ct_subscriber *self, ct_stop *stop) {
    ct_hostile *hostile = self->context;
    const damage *plan = hostile->variant;
    if (stop->thread->id != *(const pid_t *)self->state || hostile->runs.took_place ||
        stop->kind != CT_STOP_SIGNAL || stop->signal.si_signo != SIGSEGV)
        return;
    ct_registers registers = stop->registers;
    ct_registers_spoil(&registers, stop->thread->id, plan->part, plan->garbage);
    ct_stop_set_registers(stop, &registers);
    hostile->runs.took_place = true;
}

static void note_victim(const ct_subscriber *self, ct_stop *stop, const ct_event *event) {
    (void)stop;
    if (event->kind == CT_EVENT_READY)
        *(pid_t *)self->state = event->thread;
}

void ct_check_bad_stack(ct_trial trial, ct_outcome *outcome) {
    /* The last fails for want of an alternate stack, which would hide the others. */
    static const char *const parts[] = {[CT_FRAME_POINTER] = "frame pointer",
                                        [CT_RETURN_ADDRESS] = "return address",
                                        [CT_STACK_POINTER] = "stack pointer"};
    const ct_subscriber steering = {
        .state_size = sizeof(pid_t), .on_stop = on_stop, .on_event = note_victim};
    ct_hostile hostile;
    if (!ct_hostile_begin(&hostile, trial, CT_CAUSE_BAD_STACK, outcome))
        return;
    hostile.trial.plan.stop_at_ready = true;
    for (size_t run = 0; run < CT_COUNT(parts) * CT_KINDS_OF_GARBAGE; run++) {
        const damage plan = {(ct_frame_part)(run / CT_KINDS_OF_GARBAGE),
                             ct_garbage_addresses[run % CT_KINDS_OF_GARBAGE]};
        char situation[64];
        (void)snprintf(situation, sizeof situation, "with 0x%" PRIxPTR " as the %s", plan.garbage,
                       parts[plan.part]);
        hostile.variant = &plan;
        if (!ct_hostile_try(&hostile, steering, situation, outcome))
            return;
    }
}
