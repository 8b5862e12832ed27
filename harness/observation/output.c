#include "observation/output.h"

#include <string.h>

static size_t half_of(const ct_output *output) {
    return (size_t)CT_OUTPUT_HALF * (output->is_roomy ? 128 : 1);
}

void ct_output_trim(ct_output *output) {
    ct_text *text = &output->text;
    const size_t half = half_of(output);
    if (text->size <= 2 * half + 1)
        return;
    size_t excess = text->size - (2 * half + 1);
    /* The first cut also loses the byte that the NUL replaces. */
    output->dropped += excess + (output->dropped == 0);
    text->data[half] = output->is_roomy ? '\n' : '\0';
    memmove(text->data + half + 1, text->data + half + 1 + excess, half);
    ct_text_truncate(text, 2 * half + 1);
}

void ct_output_append(ct_output *output, const char *bytes, size_t size) {
    ct_text_append(&output->text, bytes, size);
    if (output->text.size > 3 * half_of(output))
        ct_output_trim(output);
}

void ct_output_free(ct_output *output) {
    ct_text_free(&output->text);
    output->dropped = 0;
}
