/* The actor is a program to test on. Each argument is a step, NAME or NAME=VALUE, taken in order.
 */
#ifndef CT_TESTS_PROGRAMS_ACTOR_H
#define CT_TESTS_PROGRAMS_ACTOR_H

#include <signal.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))

typedef struct {
    const char *name; /* NULL past the last */
    void (*take)(const char *value);
} step;

extern const step fault_steps[];
extern volatile sig_atomic_t handled; /* the skipping handler has run */

void say(const char *line);
_Noreturn void idle(void);

/* For each processor. */
void execute_undefined_instruction(const char *unused);
void skip_undefined_instruction(void *context);
uintptr_t faulting_pc(const void *context);

#endif
