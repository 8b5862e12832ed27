/* What a sweep needs of each processor: the instructions that handlers step over, and an arena in
 * which a child executes them. */
#ifndef CT_CHECKS_SIGNALS_ENCODINGS_H
#define CT_CHECKS_SIGNALS_ENCODINGS_H

#include "checks/signals/sweep.h"

/* The crasher whose fault they raise for this signal, or NULL if the signal has no sweep. */
const ct_crasher *ct_encodings_model(int signo);

/* Gives the sweep a few, one of which a handler steps over if it steps over any. */
void ct_encodings_take_likeliest(ct_sweep *sweep);

const uint8_t *ct_encodings_bytes(const ct_encoding *encodings, size_t index, size_t *size);

/* Adds whole lines on what the wrong results have in common. */
void ct_explain_sweep(ct_text *text, const ct_sweep *sweep);

typedef struct {
    uintptr_t start;
} ct_arena;

/* Maps it in the stopped thread's process, if possible where it was in the last. It completes the
 * encodings, and copies them in. Returns false with the cause in errno. */
bool ct_arena_map(ct_arena *arena, ct_stop *stop, ct_encoding *encodings, size_t count);

uintptr_t ct_arena_code(const ct_arena *arena, size_t index);

/* Gives the registers the values that they have unless a check prepares others. */
void ct_arena_clear_registers(ct_registers *registers);

/* Sets the PC, the stack, and the registers that make this encoding fault. It leaves the others. */
void ct_arena_aim(const ct_arena *arena, const ct_encoding *encodings, size_t index,
                  ct_registers *registers);

#endif
