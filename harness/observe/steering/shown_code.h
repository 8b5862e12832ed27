/* Lets a handler read an instruction that is not really there, as one that decodes the faulting
 * instruction has to. No thread may ever run it. So the handler's thread is stepped, and the others
 * are held, until it does something that may wait for them or has run for too long. */
#ifndef CT_OBSERVE_STEERING_SHOWN_CODE_H
#define CT_OBSERVE_STEERING_SHOWN_CODE_H

#include "observe/session.h"

/* Part of a subscriber's state. All zeroes shows nothing. */
typedef struct {
    enum { CT_SHOWS_NOTHING, CT_STOPS_THE_OTHERS, CT_STEPS_THE_HANDLER } stage;
    pid_t thread;
    pid_t process;
    uintptr_t address;
    size_t size;
    uint8_t shown[CT_INSTRUCTION_MAX];
    uint8_t original[CT_INSTRUCTION_MAX];
    bool is_patched;
    size_t depth; /* of the handler, among those that the thread is in */
    unsigned steps;
    int64_t patience; /* until when the others may take to stop */
} ct_shown_code;

/* In the fault's handler: as it begins, or is back from a fault of its own. */
void ct_shown_code_begin(ct_shown_code *code, ct_stop *stop, const ct_fault *fault);

/* The subscriber passes on these hooks, and follows the thread's system calls meanwhile. */
void ct_shown_code_before_resume(ct_shown_code *code, ct_stop *stop);
int64_t ct_shown_code_on_tick(ct_shown_code *code, ct_session *session, int64_t now);

#endif
