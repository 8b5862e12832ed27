/* Memory in which a child executes divides: their code, a stack, and zeroes to divide by. It lies
 * below 2 GiB, where 32-bit addresses and displacements reach. */
#ifndef CT_CHECKS_SIGNALS_X86_64_ARENA_H
#define CT_CHECKS_SIGNALS_X86_64_ARENA_H

#include "checks/signals/x86_64/encodings.h"
#include "observe/subscriber.h"

typedef struct {
    uintptr_t start;
} ct_arena;

/* Maps it in the stopped thread's process, if possible where it was in the last. It fills in the
 * encodings' displacements, and copies them in. Returns false with the cause in errno. */
bool ct_arena_map(ct_arena *arena, ct_stop *stop, ct_encoding *encodings, size_t count);

uintptr_t ct_arena_code(const ct_arena *arena, size_t index);

/* Sets the PC, the stack, and the registers that make this encoding fault. It leaves the others. */
void ct_arena_aim(const ct_arena *arena, const ct_encoding *encoding, size_t index,
                  ct_registers *registers);

/* A general register by its number in an instruction. */
unsigned long long *ct_general_register(ct_registers *registers, int number);

#endif
