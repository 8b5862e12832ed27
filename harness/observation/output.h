/* One captured stream. Its size is capped: a long one keeps its start and its end. */
#ifndef CT_OBSERVATION_OUTPUT_H
#define CT_OBSERVATION_OUTPUT_H

#include "base/text.h"

#include <stdint.h>

enum { CT_OUTPUT_HALF = 512 * 1024 };

typedef struct {
    ct_text text; /* may hold any bytes; where some were dropped, a NUL stands at CT_OUTPUT_HALF */
    uint64_t dropped;
    bool is_roomy; /* the cap is 128 times as high, and a line feed stands for the NUL */
} ct_output;

void ct_output_append(ct_output *output, const char *bytes, size_t size);

/* Brings the text down to the cap. Appending lets it run over, to move bytes less often. */
void ct_output_trim(ct_output *output);

void ct_output_free(ct_output *output);

#endif
