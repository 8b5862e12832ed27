#ifndef CT_CHECKS_SIGNALS_X86_64_ARENA_H
#define CT_CHECKS_SIGNALS_X86_64_ARENA_H

#include "checks/signals/x86_64/encodings.h"

/* A general register by its number in an instruction. */
unsigned long long *ct_general_register(ct_registers *registers, int number);

#endif
