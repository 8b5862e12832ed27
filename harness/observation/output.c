#include "observation/output.h"

#include <string.h>

enum { TAIL_START = CT_OUTPUT_HALF + 1, CAP = TAIL_START + CT_OUTPUT_HALF };

void ct_output_trim(ct_output *output) {
    ct_text *text = &output->text;
    if (text->size <= CAP)
        return;
    size_t excess = text->size - CAP;
    /* The first cut also loses the byte that the NUL replaces. */
    output->dropped += excess + (output->dropped == 0);
    text->data[CT_OUTPUT_HALF] = '\0';
    memmove(text->data + TAIL_START, text->data + TAIL_START + excess, CT_OUTPUT_HALF);
    ct_text_truncate(text, CAP);
}

void ct_output_append(ct_output *output, const char *bytes, size_t size) {
    ct_text_append(&output->text, bytes, size);
    if (output->text.size > CAP + CT_OUTPUT_HALF)
        ct_output_trim(output);
}

void ct_output_free(ct_output *output) {
    ct_text_free(&output->text);
    output->dropped = 0;
}
