/* Threads that jump out of a handler, and die later where the jump is hard to see. */
#include "verdicts/subjects/steps.h"

#include <setjmp.h>
#include <stdlib.h>

static sigjmp_buf recovery;
static ucontext_t fiber;

static ON_FAULT(jump_back) {
    siglongjmp(recovery, 1);
}
INSTALLS(jumps_back, jump_back, (int)SA_RESETHAND)

static void recover_and(void (*go)(step *next), step *next) {
    if (!sigsetjmp(recovery, 1))
        write_null();
    go(next);
}

/* Its stack lies below the thread's, so it looks deeper than the handler. */
static void make_fiber(step *next) {
    static char stack[STACK_SIZE];
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fiber, next, 0);
}

static void call_on_another_stack(step *next) {
    make_fiber(next);
    setcontext(&fiber);
}

STEP(recover_and_crash_on_another_stack) {
    recover_and(call_on_another_stack, write_elsewhere);
}

STEP(recover_and_abort_on_another_stack) {
    recover_and(call_on_another_stack, abort);
}

STEP(recover_and_crash_in_bare_code) {
    recover_and(call_from_deep_bare_code, write_elsewhere);
}

STEP(recover_and_abort_in_bare_code) {
    recover_and(call_from_deep_bare_code, abort);
}

static ON_FAULT(jump_to_the_fiber) {
    setcontext(&fiber);
}

STEP(jumps_to_a_fiber_that_crashes) {
    make_fiber(write_elsewhere);
    install(jump_to_the_fiber, (int)SA_RESETHAND);
}

STEP(jumps_to_a_fiber_that_aborts) {
    make_fiber(abort);
    install(jump_to_the_fiber, (int)SA_RESETHAND);
}
