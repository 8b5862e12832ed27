/* A right set of fault handlers, made of parts that a wrong subject replaces one at a time. It
 * shares no code with the project's handlers library. */
#ifndef CT_TESTS_SUBJECTS_PARTS_H
#define CT_TESTS_SUBJECTS_PARTS_H

#include "support/processor.h"

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

/* One delivery of a signal. */
typedef struct {
    int signo;
    siginfo_t *info;
    ucontext_t *context;
    struct sigaction previous;
} delivery;

typedef void part(const delivery *signal);

/* A part that is NULL is the right one. Each calls those below it as the signal requires. */
typedef struct {
    part *handle;    /* any signal */
    part *step;      /* an integer divide that faulted */
    part *forward;   /* any other signal */
    part *chain;     /* the previous action is a handler: sets its mask, and calls it */
    part *call;      /* the call itself */
    part *ignore;    /* the previous action is SIG_IGN */
    part *die;       /* the previous action is SIG_DFL */
    int flip_flags;  /* the sa_flags to invert; SA_SIGINFO and SA_ONSTACK are set to begin with */
    bool blocks_all; /* sa_mask is full */
    bool reinstalls; /* a second install is not refused, and saves the subject's own handler */
    bool has_no_stack;
    size_t stack_size; /* of the alternate stack, or 0 for plenty */
} parts;

/* All are async-signal-safe. */
part right_handle, right_step, right_forward, right_chain, right_call, right_ignore, right_die;

/* Parts that several wrong subjects use. */
part do_nothing, hang;

/* Always fails, as a write to a full disk would. */
part spoil_errno;

void set_action(int signo, sighandler_t action);

/* Installs on every fault signal. Only the first call does anything, unless it `reinstalls`. */
void install_parts(parts wanted);

/* Puts the previous action back, wherever no other handler has been installed since. */
void uninstall_parts(void);

void give_thread_a_stack(void);

#define EXPORT __attribute__((visibility("default")))

/* Defines the install function of a subject: SUBJECT(never_dies, .die = do_nothing) */
#define SUBJECT(name, ...)                                                                         \
    EXPORT void name(void) {                                                                       \
        install_parts((parts){__VA_ARGS__});                                                       \
    }

/* For each processor, as is right_step. */
bool is_faulted_divide(const delivery *signal);
void allow_misaligned_access(void);
unsigned long pc_of(const delivery *signal);
unsigned long sp_of(const delivery *signal);
unsigned long frame_pointer_of(const delivery *signal);
unsigned long leaf_return_address(const delivery *signal, unsigned long word_at_sp);
unsigned long length_at_pc(const delivery *signal);
void set_pc(const delivery *signal, unsigned long pc);
_Noreturn void jump_with_stack(unsigned long pc, void *stack);

#endif
