#include "observe/faults/outcome.h"

#include "base/lazy.h"
#include "base/memory.h"
#include "inspect/address_map.h"
#include "inspect/signals.h"
#include "observe/places.h"

#include <sys/param.h>

static bool decode(const ct_stop *stop, const uint8_t *bytes, size_t size, ct_instruction *into) {
    int64_t start = ct_now();
    if (!ct_instruction_decode(bytes, size, into))
        ct_session_fail(stop->session, ct_lazy_error(), 0);
    ct_session_excuse(stop->session, start);
    return into->length > 0;
}

static bool is_near(uintptr_t one, uintptr_t other) {
    return one - other + CT_NEARBY_BYTES <= 2 * (uintptr_t)CT_NEARBY_BYTES;
}

/* Whether decoding from the lower address steps over the higher. A runtime may keep data after a
 * trap, so nothing is known beyond one. */
static bool are_out_of_step(const ct_stop *stop, uintptr_t one, uintptr_t other) {
    uintptr_t at = MIN(one, other);
    for (ct_instruction each; at < MAX(one, other); at += each.length) {
        uint8_t bytes[CT_INSTRUCTION_MAX];
        size_t size = ct_memory_read(stop->thread->id, at, bytes, sizeof bytes);
        if (!decode(stop, bytes, size, &each) ||
            (ct_instruction_is_trap(bytes, size) && at + each.length <= MAX(one, other)))
            return false;
    }
    return at != MAX(one, other);
}

/* A subject may have put a label of its own near its fault, but knows of none in a crasher. */
static bool is_miscounted(const ct_stop *stop, const ct_fault *fault) {
    const ct_moment *resumed = &fault->resumed;
    const ct_place *origin = ct_fault_place(fault);
    if (!fault->story->is_provoked || fault->within)
        return !origin->is_after && !ct_is_sent(fault->code) &&
               is_near(resumed->at.pc, origin->pc) &&
               are_out_of_step(stop, origin->pc, resumed->at.pc);
    bool is_in_libc = fault->at.map == 0 && !ct_own_code_start(fault->at.pc, 1);
    return is_near(resumed->at.pc, origin->pc) ||
           (!is_in_libc && resumed->sp == fault->sp &&
            ct_place_code_start(stop->session, &resumed->at) ==
                ct_place_code_start(stop->session, origin));
}

/* The kernel moves the PC over a system call that a sent signal has interrupted: back to restart
 * it, or on to fail it. */
static bool is_kernels_move(const ct_fault *fault, uintptr_t pc) {
    uintptr_t after = MAX(pc, fault->at.pc);
    return ct_is_sent(fault->code) && (pc < fault->at.pc || CT_REWINDS_BEFORE_A_SIGNAL) &&
           after - MIN(pc, fault->at.pc) == ct_trap_size_before(fault->thread, after);
}

ct_fault_outcome ct_outcome_of_resume(const ct_stop *stop, ct_fault *fault) {
    uintptr_t pc = fault->resumed.at.pc;
    if (pc != fault->at.pc && is_near(pc, fault->at.pc))
        decode(stop, fault->bytes, fault->byte_count, &fault->instruction);
    if (pc && (pc == ct_fault_next_pc(fault) || is_kernels_move(fault, pc)))
        return CT_NEXT;
    if (pc == fault->at.pc)
        return CT_RETRY;
    if (stop->session->seen->unseen & (CT_UNSEEN_MEMORY | CT_UNSEEN_EXACT_PC))
        return CT_REDIRECT;
    if (!ct_place_code_start(stop->session, &fault->resumed.at))
        return CT_NO_CODE;
    return is_miscounted(stop, fault) ? CT_MISCOUNTED : CT_REDIRECT;
}
