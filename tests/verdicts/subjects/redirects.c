/* Handlers that move the PC: to throw an exception as a VM does, or by mistake. */
#include "verdicts/subjects/steps.h"

#include <stdlib.h>
#include <unistd.h>

static step *target;
static void *target_stack;

static ON_FAULT(redirect) {
    resume_in_call(context, target, target_stack);
}

#define THROWS(name, to, flags)                                                                    \
    STEP(name) {                                                                                   \
        target = to;                                                                               \
        install(redirect, SA_ONSTACK | (flags));                                                   \
    }

FRAME static void throw_exception(void) {
    _exit(70);
}
THROWS(throws, throw_exception, 0)
THROWS(throws_from_generated_code, generate_jump(throw_exception), 0)

STEP(throws_on_another_stack) {
    static char stack[STACK_SIZE];
    target_stack = stack + sizeof stack;
    throws();
}

FRAME static void abort_on_exception(void) {
    abort();
}
THROWS(throws_and_aborts, abort_on_exception, 0)

FRAME static void spin(void) {
    for (;;) {
    }
}
THROWS(throws_and_spins, spin, 0)
THROWS(throws_and_crashes, write_elsewhere, (int)SA_RESETHAND)

/* Each throw starts at the top of the same stack, so no overflow ends the loop. */
STEP(throws_for_ever) {
    throws_on_another_stack();
    target = write_elsewhere;
}

static ON_FAULT(redirect_unless_sent) {
    if (info->si_code > 0)
        resume_in_call(context, throw_exception, NULL);
    else
        right_die(DELIVERY);
}
INSTALLS(throws_unless_sent, redirect_unless_sent, SA_ONSTACK)

/* It runs once, so that whatever follows cannot be taken for a loop. */
#define RESUMES(name, pc)                                                                          \
    static ON_FAULT(name##_handler) {                                                              \
        set_pc(DELIVERY, (unsigned long)(pc));                                                     \
    }                                                                                              \
    INSTALLS(name, name##_handler, (int)SA_RESETHAND)

RESUMES(resumes_a_byte_on, pc_of(DELIVERY) + 1)
RESUMES(resumes_a_byte_back, pc_of(DELIVERY) - 1)
RESUMES(resumes_four_bytes_too_far, pc_of(DELIVERY) + length_at_pc(DELIVERY) + 4)
RESUMES(resumes_in_unmapped_memory, 0x1230)
RESUMES(resumes_in_data, &target)
RESUMES(fixes_up, fix_up)
RESUMES(resumes_inside_the_store, inside_the_store)
RESUMES(resumes_inside_the_fix_up, inside_the_fix_up)
