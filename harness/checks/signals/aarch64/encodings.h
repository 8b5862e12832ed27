/* The traps that the sweep executes: udf for SIGILL, and brk for SIGTRAP. */
#ifndef CT_CHECKS_SIGNALS_AARCH64_ENCODINGS_H
#define CT_CHECKS_SIGNALS_AARCH64_ENCODINGS_H

#include "checks/signals/encodings.h"

struct ct_encoding {
    uint32_t word;
};

/* Gives the sweep the traps of its trial's signal, with one immediate after another. */
void ct_encodings_take_all(ct_sweep *sweep);

#endif
