/* Questions about a timeline. */
#include "observation/observation.h"

#include "inspect/signals.h"

#include <signal.h>

const ct_event *ct_event_by_serial(const ct_observation *seen, uint32_t serial) {
    CT_EACH (event, &seen->events)
        if (event->serial == serial)
            return event;
    return NULL;
}

const ct_event *ct_event_next(const ct_observation *seen, const ct_event *previous,
                              ct_event_kind kind) {
    size_t start = previous ? (size_t)(previous - seen->events.items) + 1 : 0;
    for (size_t i = start; i < seen->events.count; i++)
        if (seen->events.items[i].kind == kind)
            return &seen->events.items[i];
    return NULL;
}

const ct_event *ct_event_of_fault(const ct_observation *seen, const ct_event *fault,
                                  ct_event_kind kind) {
    const ct_event *event = ct_event_next(seen, fault, kind);
    while (event && event->fault != fault->serial)
        event = ct_event_next(seen, event, kind);
    return event;
}

const ct_event *ct_first_fault(const ct_observation *seen) {
    const ct_event *ready = ct_event_next(seen, NULL, CT_EVENT_READY);
    return ready ? ct_event_next(seen, ready, CT_EVENT_FAULT) : NULL;
}

bool ct_fault_is_bad_jump(const ct_event *fault) {
    return fault->signo == SIGSEGV && !ct_is_sent(fault->code) && fault->address == fault->at.pc;
}

bool ct_fault_is_stack_overflow(const ct_event *fault) {
    uintptr_t distance =
        fault->address > fault->sp ? fault->address - fault->sp : fault->sp - fault->address;
    return fault->signo == SIGSEGV && (fault->code == SEGV_MAPERR || fault->code == SEGV_ACCERR) &&
           distance <= CT_NEAR_SP_BYTES;
}

uintptr_t ct_fault_next_pc(const ct_event *fault) {
    if (ct_fault_is_bad_jump(fault))
        return fault->caller.pc;
    if (fault->at.is_after || ct_is_sent(fault->code))
        return fault->at.pc;
    return fault->instruction.length ? fault->at.pc + fault->instruction.length : 0;
}

const ct_place *ct_fault_place(const ct_event *fault) {
    return ct_fault_is_bad_jump(fault) ? &fault->caller : &fault->at;
}

const ct_event *ct_last_event(const ct_observation *seen, ct_event_kind kind) {
    for (size_t i = seen->events.count; i-- > 0;)
        if (seen->events.items[i].kind == kind)
            return &seen->events.items[i];
    return NULL;
}

bool ct_returns_to_faulting_code(const ct_observation *seen, const ct_event *fault,
                                 const ct_event *event) {
    if (event->kind != CT_EVENT_RESUMED || event->root != fault->root)
        return false;
    const ct_event *resumed_from = ct_event_by_serial(seen, event->fault);
    return resumed_from && !resumed_from->within && resumed_from->thread == fault->thread;
}

const ct_event *ct_last_resume(const ct_observation *seen, const ct_event *fault) {
    const ct_event *last = NULL;
    CT_EACH (event, &seen->events)
        if (ct_returns_to_faulting_code(seen, fault, event))
            last = event;
    return last;
}

static bool is_unrecovered(const ct_observation *seen, const ct_event *fault) {
    for (const ct_event *later = fault + 1; later < seen->events.items + seen->events.count;
         later++) {
        bool is_over = later->kind == CT_EVENT_RESUMED || later->kind == CT_EVENT_LEFT ||
                       later->kind == CT_EVENT_IGNORED;
        /* Where the timeline has lost its middle, so has it this fault's recovery. */
        if ((is_over && later->fault == fault->serial) ||
            (later->kind == CT_EVENT_FAULT && later->thread == fault->thread && !later->within))
            return false;
    }
    return true;
}

const ct_event *ct_end_of_process(const ct_observation *seen, pid_t process) {
    CT_EACH (event, &seen->events)
        if (event->kind == CT_EVENT_END && event->process == process)
            return event;
    return NULL;
}

/* When the end comes, other threads may be in the middle of harmless faults. */
static bool ended_the_process(const ct_observation *seen, const ct_event *fault) {
    const ct_event *last = seen->is_program ? ct_end_of_process(seen, fault->process) : NULL;
    ct_end end = last ? last->end : seen->end;
    CT_EACH (event, &seen->events) {
        if (event->root != fault->root)
            continue;
        if (event->kind == CT_EVENT_EXITING ||
            (event->kind == CT_EVENT_FAULT && end.how == CT_END_KILLED &&
             event->signo == end.value && !ct_event_of_fault(seen, event, CT_EVENT_HANDLER)))
            return true;
    }
    return false;
}

static bool is_likelier_cause(const ct_observation *seen, const ct_event *later,
                              const ct_event *earlier) {
    if (later->process == earlier->process)
        return !ended_the_process(seen, earlier) && ended_the_process(seen, later);
    /* A wrapper may pass on its child's death by sending itself the same signal. */
    const ct_event *began = ct_event_by_serial(seen, later->root);
    const ct_event *end = ct_end_of_process(seen, earlier->process);
    return !(began && ct_is_sent(began->code) && end && end->end.how == CT_END_KILLED &&
             end->end.value == began->signo);
}

const ct_event *ct_fatal_fault(const ct_observation *seen) {
    const ct_event *chosen = NULL;
    for (const ct_event *fault = ct_first_fault(seen); fault;
         fault = ct_event_next(seen, fault, CT_EVENT_FAULT)) {
        if (fault->within || !is_unrecovered(seen, fault))
            continue;
        if (!chosen || is_likelier_cause(seen, fault, chosen))
            chosen = fault;
    }
    const ct_event *root = chosen ? ct_event_by_serial(seen, chosen->root) : NULL;
    /* It was laid to another thread's handler, which turned out to have been left already. */
    if (root && root->thread != chosen->thread && ct_event_of_fault(seen, root, CT_EVENT_LEFT))
        return chosen;
    return root;
}
