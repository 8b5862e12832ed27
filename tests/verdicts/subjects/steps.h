/* A step is an exported void function(void) that installs a handler, or is a body. `program SETUP
 * BODY` shows what two of them do with nothing watching. All that handlers call is
 * async-signal-safe. */
#ifndef CT_TESTS_VERDICTS_SUBJECTS_STEPS_H
#define CT_TESTS_VERDICTS_SUBJECTS_STEPS_H

#include "subjects/parts.h"

/* Stays a frame of its own, under its own name. */
#if defined(__clang__)
#define FRAME __attribute__((noinline, disable_tail_calls))
#else
#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

#define STEP(name) EXPORT FRAME void name(void)
#define ON_FAULT(name) FRAME void name(int signo, siginfo_t *info, void *context)

/* Defines a step that installs a handler of SIGSEGV. */
#define INSTALLS(name, handler, flags)                                                             \
    STEP(name) {                                                                                   \
        install(handler, flags);                                                                   \
    }

/* In a handler: its arguments, for the functions of parts.h. */
#define DELIVERY (&(const delivery){.signo = signo, .info = info, .context = context})

enum { REPORTED = 9, STACK_SIZE = 128 * 1024 };

typedef void step(void);

/* Aborts if there is none. */
step *step_named(const char *name);

/* With SA_ONSTACK, the thread gets an alternate stack too. */
void install(void (*handler)(int, siginfo_t *, void *), int flags);

void *map_page(int protection);

/* Prints "report", and exits with REPORTED. */
ON_FAULT(report_and_exit);

STEP(write_null);
STEP(write_elsewhere);

/* Prints READY, and waits. */
STEP(idle);

/* These have no unwind data. */
ON_FAULT(bare_handler);
void call_from_deep_bare_code(step *next);

/* The rest depend on the processor. */
STEP(break_here);

/* Makes the interrupted code call `target`, on `stack_top` unless that is NULL. */
void resume_in_call(void *context, step *target, void *stack_top);

/* Returns code with no symbol that jumps to `target`. */
step *generate_jump(step *target);

/* Stores through a null pointer, and returns if it is resumed at any of the labels. The last two
 * are in the middle of an instruction. */
STEP(store_with_a_fix_up);
extern const unsigned long fix_up, inside_the_store, inside_the_fix_up;

#endif
