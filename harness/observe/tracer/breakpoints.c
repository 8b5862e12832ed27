#include "observe/tracer/breakpoints.h"

#include "base/memory.h"
#include "observe/tracer/control.h"

#include <errno.h>

static bool is_breakpoint(const uint8_t *code) {
    return memcmp(code, ct_breakpoint_code(0), CT_BREAKPOINT_SIZE) == 0 ||
           memcmp(code, ct_breakpoint_code(SIGTRAP), CT_BREAKPOINT_SIZE) == 0;
}

static bool is_same_code(const ct_breakpoint *one, const ct_breakpoint *other) {
    for (size_t at = 0; at < sizeof one->original; at += CT_BREAKPOINT_SIZE)
        if (memcmp(one->original + at, other->original + at, CT_BREAKPOINT_SIZE) != 0 &&
            !is_breakpoint(one->original + at) && !is_breakpoint(other->original + at))
            return false;
    return true;
}

/* Another process, or this one after an exec, may have other code at the same address. */
static ct_breakpoint *find(ct_session *session, pid_t thread, uintptr_t address) {
    CT_EACH (known, &session->breakpoints) {
        ct_breakpoint here = {.address = address};
        if (known->address == address &&
            ct_memory_read(thread, address, here.original, sizeof here.original) &&
            is_same_code(known, &here))
            return known;
    }
    return NULL;
}

static bool patch(const ct_thread *thread, uintptr_t address, const uint8_t *code) {
    /* ptrace writes only through a thread that is stopped. */
    return ct_ptrace_write(thread->id, address, code, CT_BREAKPOINT_SIZE) ||
           (errno == ESRCH && ct_memory_patch(thread->id, address, code, CT_BREAKPOINT_SIZE));
}

static bool insert(const ct_thread *thread, uintptr_t address) {
    int handled = thread->handlers.count ? thread->handlers.items[0].signo : 0;
    return patch(thread, address, ct_breakpoint_code(handled));
}

bool ct_breakpoint_set(const ct_subscriber *owner, ct_session *session, const ct_thread *thread,
                       uintptr_t address) {
    ct_breakpoint *breakpoint = find(session, thread->id, address);
    if (!breakpoint) {
        ct_breakpoint fresh = {.address = address};
        if (!ct_memory_read(thread->id, address, fresh.original, sizeof fresh.original) ||
            is_breakpoint(fresh.original))
            return true;
        if (!(breakpoint = CT_PUSH(&session->breakpoints)))
            return false;
        *breakpoint = fresh;
    }
    breakpoint->owners |= owner->bit;
    return insert(thread, address);
}

void ct_breakpoint_clear(const ct_subscriber *owner, const ct_stop *stop, uintptr_t address) {
    ct_breakpoint *breakpoint = find(stop->session, stop->thread->id, address);
    if (breakpoint && !(breakpoint->owners &= ~owner->bit))
        patch(stop->thread, address, breakpoint->original);
}

void ct_breakpoints_clear_all(const ct_subscriber *owner, const ct_stop *stop) {
    CT_EACH (breakpoint, &stop->session->breakpoints) {
        if (breakpoint->owners & owner->bit)
            ct_breakpoint_clear(owner, stop, breakpoint->address);
        breakpoint->owners &= ~owner->bit;
    }
}

bool ct_breakpoint_is_owned(const ct_subscriber *owner, const ct_stop *stop) {
    const ct_breakpoint *here =
        find(stop->session, stop->thread->id, ct_registers_pc(&stop->registers));
    return here && (here->owners & owner->bit);
}

void ct_breakpoints_lift(const ct_stop *stop) {
    CT_EACH (breakpoint, &stop->session->breakpoints)
        if (find(stop->session, stop->thread->id, breakpoint->address) == breakpoint)
            patch(stop->thread, breakpoint->address, breakpoint->original);
    CT_EACH_THREAD (thread, &stop->session->threads)
        if (thread->process == stop->thread->process)
            thread->stepping_over = 0;
}

void ct_breakpoints_put_back(ct_session *session, const ct_thread *thread) {
    CT_EACH (breakpoint, &session->breakpoints)
        if (breakpoint->owners && find(session, thread->id, breakpoint->address) == breakpoint)
            insert(thread, breakpoint->address);
}

bool ct_breakpoint_recognise(ct_stop *stop) {
    uintptr_t address = ct_breakpoint_address(&stop->signal, ct_registers_pc(&stop->registers));
    if (!address || !find(stop->session, stop->thread->id, address))
        return false;
    ct_stop_set_pc(stop, address);
    return true;
}

void ct_breakpoint_hit(ct_stop *stop) {
    ct_session *session = stop->session;
    ct_thread *thread = stop->thread;
    uintptr_t address = ct_registers_pc(&stop->registers);
    const ct_breakpoint *hit = find(session, thread->id, address);
    unsigned owners = hit ? hit->owners : 0;
    for (size_t i = 0; i < session->subscribers.count; i++)
        if (owners & session->subscribers.items[i].bit)
            session->subscribers.items[i].on_breakpoint(&session->subscribers.items[i], stop);
    hit = find(session, thread->id, address);
    if (!hit || thread->is_held || ct_registers_pc(&stop->registers) != address)
        return;
    patch(thread, address, hit->original);
    thread->stepping_over = hit->owners ? address : 0;
    thread->wants_step |= hit->owners != 0;
}

void ct_breakpoint_end_step(const ct_stop *stop) {
    ct_thread *thread = stop->thread;
    const ct_breakpoint *passed =
        thread->stepping_over ? find(stop->session, thread->id, thread->stepping_over) : NULL;
    if (passed && passed->owners)
        insert(thread, passed->address);
    thread->stepping_over = 0;
}
