/* The recorder needs an alternate stack to see an overflow. A handler that the body installs may
 * land on it too, and so work although it has no stack of its own. The stack is a private mapping
 * of an empty file, which gains a page when it is first used: that tells the parent. */
#ifndef CT_OBSERVE_RECORDER_ALTSTACK_H
#define CT_OBSERVE_RECORDER_ALTSTACK_H

#include <stdbool.h>
#include <stdint.h>

enum { CT_LENT_STACK_SIZE = 1024 * 1024 };

/* All zeroes is no stack. */
typedef struct {
    void *start;
    void *witness; /* a shared mapping of the same file */
} ct_lent_stack;

/* Before the fork. If it fails there is no stack, and the recorder misses an overflow. */
void ct_lent_stack_open(ct_lent_stack *stack);
void ct_lent_stack_close(ct_lent_stack *stack);

bool ct_lent_stack_was_used(const ct_lent_stack *stack);

static inline bool ct_lent_stack_holds(const ct_lent_stack *stack, uintptr_t address) {
    return stack->start && address - (uintptr_t)stack->start < CT_LENT_STACK_SIZE;
}

#endif
