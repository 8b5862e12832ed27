/* Bodies, set-up functions and handlers that several files use. None reads its argument. */
#ifndef CT_TESTS_LIBRARY_BODIES_H
#define CT_TESTS_LIBRARY_BODIES_H

#include "support/processor.h"

#include <crashtest/attributes.h>

#include <signal.h>

/* Stays a frame of its own, under its own name. */
#if defined(__clang__)
#define FRAME __attribute__((noinline, disable_tail_calls)) CT_NO_SANITIZE
#else
#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls"))) CT_NO_SANITIZE
#endif

#define BAD_ADDRESS ((void *)0x40)

typedef void (*handler)(int signo, siginfo_t *info, void *context);

void install(int signo, handler function, int flags);

/* Clauses that install a handler during the set-up. */
#define on_fpe(function) ct_setup(install_for_fpe, (void *)(function))
#define on_segv(function) ct_setup(install_for_segv, (void *)(function))
void install_for_fpe(void *function);
void install_for_segv(void *function);

/* With jump_back as its handler, recover_from_null survives a null store. */
void jump_back(int signo, siginfo_t *info, void *context);
void recover_from_null(void *unused);

void do_nothing(void *unused);
void write_null(void *unused);
void write_bad_address(void *unused);
void raise_segv(void *unused);
void call_abort(void *unused);
void exit_with_0(void *unused);
void exit_with_3(void *unused);
void wait_for_ever(void *unused);

/* Where write_null faults. */
extern const int write_null_line;

/* The rest depend on the processor. */
void divide_by_zero(void *unused);
void skip_divide(int signo, siginfo_t *info, void *context);

/* Skips the instruction after the divide too, which does no harm. */
void skip_too_far(int signo, siginfo_t *info, void *context);

void install_skip_divide(void *unused);

/* Like generated code, it has no unwind data, and leaves the interrupted code's frame pointer. */
void exit_through_bare_code(int signo, siginfo_t *info, void *context);

void divide_by_zero_with_sp(void *sp);

#endif
