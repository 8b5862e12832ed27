#include "observe/faults/jumps.h"

#include "base/memory.h"
#include "inspect/address_map.h"
#include "inspect/signals.h"
#include "inspect/task.h"

#include <errno.h>

enum { RESTORER_SIZE = 16, OVERFLOW_REACH = 16 * CT_NEAR_SP_BYTES };

void ct_read_handlers_frame(const ct_stop *stop, ct_taken_fault *taken) {
    taken->frame = ct_signal_frame_at_entry(&stop->registers, stop->thread->id);
    ucontext_t context = {0};
    const size_t size = offsetof(ucontext_t, uc_sigmask) + sizeof taken->saved_mask;
    taken->saved_mask = ~UINT64_C(0);
    if (ct_memory_read(stop->thread->id, taken->frame.context, &context, size) == size)
        memcpy(&taken->saved_mask, &context.uc_sigmask, sizeof taken->saved_mask);
    if (taken->frame.context - (uintptr_t)context.uc_stack.ss_sp < context.uc_stack.ss_size)
        taken->stack_low = (uintptr_t)context.uc_stack.ss_sp;
}

static bool seems_still_in(const ct_stop *stop, const ct_taken_fault *taken) {
    uintptr_t sp = ct_registers_sp(&stop->registers);
    if (sp > taken->frame.return_sp)
        return false;
    /* A handler that overflows the alternate stack is a little below it, and has not left. */
    if (taken->stack_low)
        return sp + OVERFLOW_REACH >= taken->stack_low;
    /* After a jump out, calls that go as deep again overwrite the frame. */
    return sp == taken->frame.return_sp || (stop->session->seen->unseen & CT_UNSEEN_MEMORY) ||
           ct_memory_word(stop->thread->id, taken->frame.anchor) == taken->frame.anchor_value;
}

/* Code that jumps out of a handler and goes on has to unblock the signal. The kernel hides the mask
 * from us when the blocked signal strikes again, but then it has reset the action. */
static bool shows_no_sign_of_a_jump(const ct_stop *stop, const ct_taken_fault *taken) {
    pid_t thread = stop->thread->id;
    bool is_same_signal = stop->kind == CT_STOP_SIGNAL && stop->signal.si_signo == taken->signo;
    if (taken->story->is_provoked || (is_same_signal && ct_is_sent(stop->signal.si_code)))
        return true;
    if (is_same_signal)
        return taken->blocks_signal && !ct_task_has_signal(thread, "SigCgt", taken->signo);
    return taken->blocks_signal && ct_task_has_signal(thread, "SigBlk", taken->signo);
}

/* Deeper calls need not touch the dead frame, and a thread's stack may lie just below its alternate
 * one. Only the chain of callers tells those from a handler that is still running. */
static ct_frame_presence find_frame(const ct_stop *stop, const ct_taken_fault *taken) {
    ct_session *session = stop->session;
    int64_t start = ct_now();
    ct_frame_presence frame = ct_stack_find(&session->walker, stop->thread->id, &stop->registers,
                                            taken->frame.anchor, taken->frame.anchor_value);
    if (frame == CT_FRAME_SHORTAGE)
        ct_session_fail(session, "cannot tell whether a handler has been left", errno);
    ct_session_excuse(session, start);
    return frame;
}

static bool callers_show_a_jump(const ct_stop *stop, const ct_taken_fault *taken) {
    ct_frame_presence frame = find_frame(stop, taken);
    if (frame == CT_FRAME_DEAD || (frame == CT_FRAME_ELSEWHERE && taken->stack_low))
        return true;
    if (frame != CT_FRAME_LIVE && !shows_no_sign_of_a_jump(stop, taken))
        taken->story->may_have_jumped = true;
    return false;
}

bool ct_has_left_handler(const ct_stop *stop, const ct_taken_fault *taken, bool is_exact) {
    uintptr_t sp = ct_registers_sp(&stop->registers);
    if (!seems_still_in(stop, taken))
        return true;
    if (!is_exact || (taken->stack_low && sp > taken->stack_low && sp <= taken->frame.entry_sp))
        return false;
    bool is_in_restorer = ct_registers_pc(&stop->registers) - taken->frame.restorer < RESTORER_SIZE;
    if (sp == taken->frame.return_sp && (is_in_restorer || sp > taken->frame.entry_sp))
        return taken->frame.restorer && !is_in_restorer;
    return callers_show_a_jump(stop, taken);
}

/* An overflow ends just below its stack's mapping. */
static bool is_on_interrupted_stack(const ct_stop *stop, const ct_taken_fault *left) {
    uintptr_t sp = ct_registers_sp(&stop->registers);
    ct_text map = {0};
    ct_mapping stack = {0};
    ct_address_map_read(&map, stop->thread->id);
    bool is_known =
        ct_address_map_find(&map, ct_registers_sp(&left->registers), &stack) ||
        ct_address_map_find(&map, ct_registers_sp(&left->registers) + OVERFLOW_REACH, &stack);
    ct_text_free(&map);
    return !is_known || (sp + OVERFLOW_REACH >= stack.start && sp < stack.end);
}

bool ct_may_die_in_left_handler(const ct_stop *stop, const ct_taken_fault *left,
                                const ct_fault *fault) {
    if (left->story->is_provoked || !shows_no_sign_of_a_jump(stop, left) ||
        ct_task_has_signal(fault->thread, "SigCgt", fault->signo))
        return false;
    bool is_lost = ct_fault_is_bad_jump(fault) || fault->code == SI_KERNEL;
    if ((is_lost && fault->sp == left->frame.return_sp) || find_frame(stop, left) == CT_FRAME_LIVE)
        return true;
    left->story->may_have_jumped =
        !is_on_interrupted_stack(stop, left) || (is_lost && fault->sp < left->frame.return_sp);
    return left->story->may_have_jumped;
}
