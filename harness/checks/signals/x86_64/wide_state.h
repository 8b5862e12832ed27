/* The registers that only XSAVE shows: the upper parts of the vectors, and the like. */
#ifndef CT_CHECKS_SIGNALS_X86_64_WIDE_STATE_H
#define CT_CHECKS_SIGNALS_X86_64_WIDE_STATE_H

#include "observe/tracer/control.h"

typedef struct {
    size_t size; /* 0 on a processor without XSAVE */
    uint8_t bytes[16384];
} ct_wide_state;

void ct_wide_state_read(ct_wide_state *state, ct_stop *stop);

/* Gives the thread's wide registers values that differ from zero and from each other. */
void ct_wide_state_fill(ct_stop *stop);

/* Adds the name of each part that differs to a list with commas. */
void ct_wide_state_compare(ct_text *changes, const ct_wide_state *before,
                           const ct_wide_state *after);

#endif
