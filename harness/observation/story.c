#include "observation/story.h"

#include "crashers/catalogue.h"
#include "inspect/signals.h"

static const ct_fault *last_in_faulting_code(const ct_story *story, bool must_be_resumed) {
    for (size_t i = story->faults.count; i-- > 0;) {
        const ct_fault *fault = &story->faults.items[i];
        if (!fault->within && fault->thread == ct_story_root(story)->thread &&
            (!must_be_resumed || ct_fault_was_resumed(fault)))
            return fault;
    }
    return NULL;
}

const ct_fault *ct_story_last(const ct_story *story) {
    return last_in_faulting_code(story, false);
}

const ct_fault *ct_story_last_resume(const ct_story *story) {
    return last_in_faulting_code(story, true);
}

ct_fault *ct_story_find(const ct_story *story, uint32_t serial) {
    for (size_t i = story ? story->faults.count : 0; i-- > 0;)
        if (story->faults.items[i].serial == serial)
            return &story->faults.items[i];
    return NULL;
}

bool ct_fault_was_resumed(const ct_fault *fault) {
    return fault->handler.serial && fault->outcome != CT_FATAL && fault->outcome != CT_JUMP;
}

bool ct_fault_was_moved(const ct_fault *fault) {
    return ct_fault_was_resumed(fault) && fault->resumed.at.pc != fault->at.pc;
}

bool ct_fault_is_bad_jump(const ct_fault *fault) {
    bool is_misaligned = fault->signo == SIGBUS && fault->code == BUS_ADRALN;
    return (is_misaligned || (fault->signo == SIGSEGV && !ct_is_sent(fault->code))) &&
           fault->address == fault->at.pc;
}

bool ct_fault_is_stack_overflow(const ct_fault *fault) {
    uintptr_t distance =
        fault->address > fault->sp ? fault->address - fault->sp : fault->sp - fault->address;
    return fault->signo == SIGSEGV && (fault->code == SEGV_MAPERR || fault->code == SEGV_ACCERR) &&
           distance <= CT_NEAR_SP_BYTES;
}

const ct_place *ct_fault_place(const ct_fault *fault) {
    return ct_fault_is_bad_jump(fault) ? &fault->caller : &fault->at;
}

uintptr_t ct_fault_next_pc(const ct_fault *fault) {
    if (ct_fault_is_bad_jump(fault))
        return fault->caller.pc;
    if (fault->at.is_after || ct_is_sent(fault->code))
        return fault->at.pc;
    return fault->instruction.length ? fault->at.pc + fault->instruction.length : 0;
}
