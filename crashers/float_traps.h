/* Makes floating-point exceptions trap. Unlike feenableexcept, it needs no libm. */
#ifndef CT_CRASHERS_FLOAT_TRAPS_H
#define CT_CRASHERS_FLOAT_TRAPS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t bits;
} ct_float_state;

/* Saves the state, then sets the default one with `exception` (one FE_ value) unmasked. If the
 * machine will not unmask it, this notes the obstacle, changes nothing and returns false. */
bool ct_float_trap(int exception, ct_float_state *saved);

void ct_float_restore(const ct_float_state *saved);

#endif
