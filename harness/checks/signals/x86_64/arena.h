/* Memory in which a child executes divides: their code, a stack, and zeroes to divide by. It lies
 * below 2 GiB, where 32-bit addresses and displacements reach. It is made before the fork. */
#ifndef CT_CHECKS_SIGNALS_X86_64_ARENA_H
#define CT_CHECKS_SIGNALS_X86_64_ARENA_H

#include "arch/registers.h"
#include "checks/signals/x86_64/encodings.h"

typedef struct {
    uint8_t *start;
    size_t size;
} ct_arena;

/* Fills in the encodings' displacements, and copies them in. Returns 0 or an errno value. */
int ct_arena_open(ct_arena *arena, ct_encoding *encodings, size_t count);
void ct_arena_close(ct_arena *arena);

uintptr_t ct_arena_code(const ct_arena *arena, size_t index);

/* Sets the PC, the stack, and the registers that make this encoding fault. It leaves the others. */
void ct_arena_aim(const ct_arena *arena, const ct_encoding *encoding, size_t index,
                  ct_registers *registers);

/* A general register by its number in an instruction. */
unsigned long long *ct_general_register(ct_registers *registers, int number);

#endif
