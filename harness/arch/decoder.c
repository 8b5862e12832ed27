#include "arch/decoder.h"

#include "base/array.h"

/* Recent answers, so that a repeated case does not load the decoder again. */
static ct_instruction memos[32];
static size_t memos_made;

static const ct_instruction *recall(const uint8_t *bytes, size_t size) {
    for (const ct_instruction *memo = memos; memo < memos + CT_COUNT(memos); memo++)
        if (memo->length && memo->length <= size && memcmp(memo->bytes, bytes, memo->length) == 0)
            return memo;
    return NULL;
}

bool ct_instruction_decode(const uint8_t *bytes, size_t size, ct_instruction *instruction) {
    const ct_instruction *known = recall(bytes, size);
    *instruction = known ? *known : (ct_instruction){0};
    if (known || size == 0)
        return true;
    if (!ct_instruction_decoder_hold())
        return false;
    ct_decode_afresh(bytes, size, instruction);
    ct_instruction_decoder_release();
    memcpy(instruction->bytes, bytes, instruction->length);
    memos[memos_made++ % CT_COUNT(memos)] = *instruction;
    return true;
}

bool ct_instruction_decoder_hold(void) {
    return ct_lazy_open(ct_decoder_library);
}

void ct_instruction_decoder_release(void) {
    ct_lazy_close(ct_decoder_library);
}
