/* The processor's routines that touch memory which may be bad. All of it is async-signal-safe. */
#ifndef CT_HANDLERS_MOVERS_H
#define CT_HANDLERS_MOVERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { CT_UPWARDS, CT_DOWNWARDS } ct_direction;

/* A mover copies in address order, reverses each element, and returns the address in `to` that it
 * has reached. That is short of the far end only after a fault, and nothing beyond it is written.
 * Addresses are integers, since arithmetic on a bad pointer is undefined. */
typedef uintptr_t ct_mover(uintptr_t to, uintptr_t from, size_t bytes, size_t element);

/* The fastest mover for this processor. It may stop some way before the address that faults. */
ct_mover *ct_fast_mover(size_t element, ct_direction direction);

/* A mover that stops at the very element that faults. */
ct_mover *ct_exact_mover(size_t element, ct_direction direction);

/* Returns the word at `address`, or `fallback` after a fault. */
uintptr_t ct_load_word(uintptr_t fallback, const void *address);

/* Makes the mover or the load that faulted return, or returns false if `context` is in neither. */
bool ct_abandon_access(void *context);

/* For tests: makes ct_fast_mover use the instruction set of this rank, where 0 is the oldest.
 * Returns false if the processor has no such set. */
bool ct_force_instruction_set(unsigned rank);

#endif
