/* The calls that copy/small, copy/guard and copy/overlap make. */
#include "checks/copy/verifier.h"

#include <sys/mman.h>
#include <unistd.h>

enum { SMALL = 32, PADDING = 64, SHORT = 256, NEAR_PAGE = 64, WIDEST_VECTOR = 64 };

/* A small source has a zero byte in its middle, and no value that a small destination has. */
enum { SOURCE_DATA = CT_POSITION_OF_ZERO - PADDING - SMALL / 2, DESTINATION_DATA = 0 };

static uint8_t *map_between_guards(const ct_verifier *verifier, size_t size) {
    uint8_t *pages = ct_verifier_reserve(verifier, size);
    ct_verifier_allow(verifier, pages, size);
    return pages;
}

static void try_all_offsets(const ct_verifier *verifier, const ct_copy_buffer *to,
                            const ct_copy_buffer *from, size_t element) {
    for (size_t bytes = 0; bytes <= SMALL; bytes += element)
        for (size_t from_offset = 0; from_offset + bytes <= SMALL; from_offset++)
            for (size_t to_offset = 0; to_offset + bytes <= SMALL; to_offset++)
                ct_verifier_try(verifier, to, to_offset, from, from_offset, bytes, element);
}

void ct_copy_small(const ct_verifier *verifier) {
    enum { WHOLE = SMALL + 2 * PADDING };
    /* Static, so that the blocks are no leak. */
    static uint8_t *blocks[2];
    ct_copy_buffer buffers[2][2];
    for (size_t side = 0; side < 2; side++) {
        size_t data = side ? DESTINATION_DATA : SOURCE_DATA;
        blocks[side] = malloc(WHOLE);
        if (!blocks[side])
            ct_verifier_give_up(verifier, "get memory");
        buffers[side][0] = ct_verifier_buffer(verifier, "heap", blocks[side], SMALL, PADDING, data);
        buffers[side][1] = ct_verifier_buffer(
            verifier, "mapped", map_between_guards(verifier, WHOLE), SMALL, PADDING, data);
    }
    const ct_copy_buffer *sources = buffers[0];
    const ct_copy_buffer *destinations = buffers[1];
    for (size_t element = 1; element <= CT_LARGEST_ELEMENT; element *= 2) {
        for (size_t pair = 0; pair < 4 && ct_verifier_takes(verifier, element); pair++)
            try_all_offsets(verifier, &destinations[pair % 2], &sources[pair / 2], element);
        for (size_t kind = 0; kind < 2 && ct_verifier_takes(verifier, element); kind++)
            try_all_offsets(verifier, &sources[kind], &sources[kind], element);
    }
}

static ct_copy_buffer guarded_buffer(const ct_verifier *verifier, size_t pages, size_t data) {
    size_t size = pages * (size_t)getpagesize();
    return ct_verifier_buffer(verifier, "guarded", map_between_guards(verifier, size), size, 0,
                              data);
}

/* One or both are flush against a guard. A routine may align either, so the other is also tried a
 * byte away. */
static void try_against_guards(const ct_verifier *verifier, const ct_copy_buffer *to,
                               const ct_copy_buffer *from, size_t bytes, size_t element) {
    const size_t last = to->size - bytes;
    const size_t offsets[][2] = {{0, 0}, {last, last}, {0, last},        {last, 0},
                                 {0, 1}, {1, 0},       {last, last - 1}, {last - 1, last}};
    for (size_t i = 0; i < CT_COUNT(offsets); i++)
        ct_verifier_try(verifier, to, offsets[i][0], from, offsets[i][1], bytes, element);
}

void ct_copy_guard(const ct_verifier *verifier) {
    const size_t page = (size_t)getpagesize();
    const ct_copy_buffer from = guarded_buffer(verifier, 2, SOURCE_DATA);
    const ct_copy_buffer to = guarded_buffer(verifier, 2, DESTINATION_DATA);
    if (mprotect(from.bytes, from.size, PROT_READ) != 0)
        ct_verifier_give_up(verifier, "make the source read-only");
    for (size_t element = 1; element <= CT_LARGEST_ELEMENT; element *= 2) {
        if (!ct_verifier_takes(verifier, element))
            continue;
        for (size_t bytes = 0; bytes <= SHORT; bytes += element)
            try_against_guards(verifier, &to, &from, bytes, element);
        for (size_t bytes = page - NEAR_PAGE; bytes <= page + NEAR_PAGE; bytes += element)
            try_against_guards(verifier, &to, &from, bytes, element);
    }
}

/* In both directions, at both ends of the buffer. */
static void try_overlap(const ct_verifier *verifier, const ct_copy_buffer *buffer, size_t distance,
                        size_t bytes, size_t element) {
    const size_t lower[] = {0, buffer->size - bytes - distance};
    for (size_t i = 0; i < CT_COUNT(lower); i++) {
        ct_verifier_try(verifier, buffer, lower[i], buffer, lower[i] + distance, bytes, element);
        ct_verifier_try(verifier, buffer, lower[i] + distance, buffer, lower[i], bytes, element);
    }
}

/* Routines change their method at powers of two, and their test for overlap at the length. */
static void try_distances(const ct_verifier *verifier, const ct_copy_buffer *buffer, size_t bytes,
                          size_t element) {
    for (size_t distance = 0; distance <= WIDEST_VECTOR + 1 && distance <= bytes; distance++)
        try_overlap(verifier, buffer, distance, bytes, element);
    for (size_t power = 2 * WIDEST_VECTOR; power < bytes; power *= 2)
        for (size_t distance = power - 1; distance <= power + 1; distance++)
            try_overlap(verifier, buffer, distance, bytes, element);
    for (size_t shared = 0; shared <= CT_LARGEST_ELEMENT && shared < bytes; shared++)
        try_overlap(verifier, buffer, bytes - shared, bytes, element);
}

void ct_copy_overlap(const ct_verifier *verifier) {
    const size_t page = (size_t)getpagesize();
    const ct_copy_buffer narrow = guarded_buffer(verifier, 1, SOURCE_DATA);
    const ct_copy_buffer wide = guarded_buffer(verifier, 5, SOURCE_DATA);
    for (size_t element = 1; element <= CT_LARGEST_ELEMENT; element *= 2) {
        if (!ct_verifier_takes(verifier, element))
            continue;
        for (size_t bytes = element; bytes <= SHORT; bytes += element)
            try_distances(verifier, &narrow, bytes, element);
        for (size_t power = SHORT; power <= 2 * page; power *= 2) {
            try_distances(verifier, &wide, power, element);
            try_distances(verifier, &wide, power + SHORT - element, element);
        }
    }
}
