#include "markers/markers.h"

#include <string.h>

enum { LONGEST_TAIL = 4 };

/* A whole marker in this file's code or data could be taken for a real one. So each is kept as a
 * number and a tail that never meet: the tails are volatile, and no compiler can join them up. */
static const volatile uint8_t tails[][LONGEST_TAIL] = {
    [CT_X86_64] = {100, 103, 144},
    [CT_AARCH64] = {213, 3, 32, 31},
};

size_t ct_marker_tail_size(ct_processor processor) {
    return processor == CT_X86_64 ? 3 : 4;
}

uint8_t ct_marker_tail_byte(ct_processor processor, size_t index) {
    return tails[processor][index];
}

static uint32_t little_endian_word(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* What the instruction at `offset` moves into ebx or x1, or 0 if it is no such move. */
static uint32_t moved_number(ct_processor processor, const uint8_t *code, size_t offset) {
    const uint8_t mov_ebx = 0xbb;
    if (processor == CT_X86_64)
        return code[offset] == mov_ebx ? little_endian_word(code + offset + 1) : 0;
    const uint32_t movz_x1 = 0xd2800001;
    const uint32_t immediate = 0xffff << 5;
    uint32_t word = little_endian_word(code + offset);
    return offset % 4 == 0 && (word & ~immediate) == movz_x1 ? (word & immediate) >> 5 : 0;
}

ct_marker ct_marker_next(ct_processor processor, const uint8_t *code, size_t size, size_t from) {
    uint8_t tail[LONGEST_TAIL];
    size_t tail_size = ct_marker_tail_size(processor);
    for (size_t i = 0; i < tail_size; i++)
        tail[i] = ct_marker_tail_byte(processor, i);
    size_t move_size = CT_MARKER_SIZE - tail_size;
    /* Not memmem: a sanitizer checks the whole rest at each call, which would be quadratic. */
    for (size_t at = from; at + CT_MARKER_SIZE <= size; at++) {
        const uint8_t *found =
            memchr(code + at + move_size, tail[0], size - at - CT_MARKER_SIZE + 1);
        if (!found)
            break;
        at = (size_t)(found - code) - move_size;
        uint32_t number = moved_number(processor, code, at);
        if ((number == CT_BEGIN_MARKER || number == CT_END_MARKER) &&
            memcmp(found, tail, tail_size) == 0)
            return (ct_marker){(ct_marker_kind)number, at};
    }
    return (ct_marker){CT_NO_MARKER, size};
}

bool ct_code_is_marked(const uint8_t *code, size_t size, size_t offset) {
    ct_marker before = {CT_NO_MARKER, 0};
    ct_marker after = ct_marker_next(CT_OWN_PROCESSOR, code, size, 0);
    while (after.kind && after.offset <= offset) {
        before = after;
        after = ct_marker_next(CT_OWN_PROCESSOR, code, size, before.offset + CT_MARKER_SIZE);
    }
    return before.kind == CT_BEGIN_MARKER && before.offset + CT_MARKER_SIZE <= offset &&
           after.kind == CT_END_MARKER;
}
