/* The processor's part of the oracle. */
#ifndef CT_TESTS_CRASHERS_MACHINE_H
#define CT_TESTS_CRASHERS_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* The state that crashers change, and must put back. */
typedef struct {
    uint64_t words[6];
} ct_machine_state;

ct_machine_state ct_machine_read_state(void);

/* Sets a legal state that is not the default, with a stale exception flag that is unmasked. */
void ct_machine_disturb_state(void);

/* Makes the installed SIGBUS handler start with alignment checking off. The kernel leaves it on,
 * and the wrappers that TSan and MSan put around a handler do not survive that. */
bool ct_machine_shield_bus_handler(void);

uintptr_t ct_machine_pc(const ucontext_t *context);
uintptr_t ct_machine_sp(const ucontext_t *context);
void ct_machine_step_over(ucontext_t *context);

/* Whether the instruction that ends at `pc` is one that traps: a breakpoint or a system call. */
bool ct_machine_follows_trap(uintptr_t pc);

/* Whether this processor lacks the fault of the crasher with that name. */
bool ct_machine_lacks(const char *name);

#endif
