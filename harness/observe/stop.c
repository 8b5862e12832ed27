#include "observe/stop.h"

#include "base/clock.h"
#include "inspect/address_map.h"
#include "inspect/backtrace.h"
#include "observe/session.h"
#include "observe/tracee.h"

#include <errno.h>

enum { BACKTRACE_LIMIT = 8, UNTIMED_EVENTS = 64 };

const ct_observation *ct_stop_observation(const ct_stop *stop) {
    return stop->session->seen;
}

const ct_registers *ct_stop_registers(const ct_stop *stop) {
    return &stop->registers;
}

void ct_stop_finish(ct_stop *stop) {
    ct_session_end(stop->session, (ct_end){CT_END_FINISHED, 0});
}

void ct_stop_set_timeout(ct_stop *stop, int milliseconds) {
    ct_session_set_timeout(stop->session, milliseconds);
}

void ct_stop_take_backtrace(ct_stop *stop) {
    ct_session *session = stop->session;
    ct_observation *seen = session->seen;
    /* The latest matters most, so it replaces the one before it when there is no room. */
    if (seen->backtraces.count == BACKTRACE_LIMIT)
        seen->backtraces.count--;
    ct_backtrace *backtrace = CT_PUSH(&seen->backtraces);
    if (!backtrace) {
        ct_session_fail(session, "cannot record a backtrace", ENOMEM);
        return;
    }
    int64_t start = ct_now();
    ct_frame frames[CT_BACKTRACE_DEPTH];
    backtrace->event = seen->last_serial;
    backtrace->count = ct_backtrace_walk(stop->thread, &stop->registers, frames, CT_COUNT(frames));
    for (size_t i = 0; i < backtrace->count; i++) {
        backtrace->frames[i] = ct_session_place(stop, frames[i].pc, frames[i].is_return_address);
        backtrace->is_signal_frame[i] = frames[i].is_signal_frame;
    }
    session->deadline += ct_now() - start;
}

void ct_stop_read_marking(ct_stop *stop, const ct_event *fault) {
    ct_event *kept = (ct_event *)ct_event_by_serial(stop->session->seen, fault->serial);
    if (!kept)
        return;
    int64_t start = ct_now();
    kept->marking = ct_fault_is_bad_jump(fault)
                        ? CT_MARKING_OUTSIDE
                        : ct_marking_read(stop->thread, fault->at.pc - fault->at.is_after);
    /* The search is not the child's time, but one that faults without end must still time out. */
    if (fault->serial <= UNTIMED_EVENTS)
        stop->session->deadline += ct_now() - start;
}

void ct_stop_read_output(ct_stop *stop) {
    ct_capture_drain(&stop->session->capture, stop->session->seen);
}

bool ct_stop_signal_is_fatal(const ct_stop *stop, int signo) {
    if (!stop->session->is_traced)
        return stop->session->mailbox->record.handler == (uintptr_t)SIG_DFL;
    return ct_tracee_action(stop->thread, signo) == CT_ACTION_DEFAULT;
}

static void check(ct_stop *stop, bool done, const char *what) {
    if (!done && errno != ESRCH)
        ct_session_fail(stop->session, what, errno);
}

void ct_stop_set_registers(ct_stop *stop, const ct_registers *registers) {
    stop->registers = *registers;
    check(stop, ct_tracee_set_registers(stop->thread, registers), "cannot set the registers");
}

void ct_stop_write(ct_stop *stop, uintptr_t address, const void *bytes, size_t size) {
    check(stop, ct_tracee_write(stop->thread, address, bytes, size), "cannot write to the child");
}

uint64_t ct_stop_get_mask(ct_stop *stop) {
    uint64_t mask = 0;
    check(stop, ct_tracee_get_mask(stop->thread, &mask), "cannot read the signal mask");
    return mask;
}

void ct_stop_set_mask(ct_stop *stop, uint64_t mask) {
    check(stop, ct_tracee_set_mask(stop->thread, mask), "cannot set the signal mask");
}

size_t ct_stop_get_register_set(ct_stop *stop, unsigned set, void *buffer, size_t capacity) {
    return ct_tracee_get_register_set(stop->thread, set, buffer, capacity);
}

void ct_stop_set_register_set(ct_stop *stop, unsigned set, const void *buffer, size_t size) {
    check(stop, ct_tracee_set_register_set(stop->thread, set, buffer, size),
          "cannot set the vector registers");
}

void ct_stop_find_functions(ct_stop *stop, const char *const *names, size_t count,
                            void (*found)(void *context, size_t name, uintptr_t address),
                            void *context) {
    int64_t start = ct_now();
    ct_text map = {0};
    ct_address_map_read(&map, stop->thread);
    const char *error = NULL;
    ct_symbols *symbols = map.size ? ct_symbols_open(&map, &error) : NULL;
    if (symbols)
        ct_symbols_find(symbols, names, count, found, context);
    else if (error)
        ct_session_fail(stop->session, error, 0);
    ct_symbols_close(symbols);
    ct_text_free(&map);
    stop->session->deadline += ct_now() - start;
}
