/* The byte markers of IACA and OSACA in machine code. */
#ifndef CT_MARKERS_MARKERS_H
#define CT_MARKERS_MARKERS_H

#include <processor.h> /* for CT_OWN_PROCESSOR */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { CT_X86_64, CT_AARCH64 } ct_processor;

/* A marker is a move of one of these numbers, and then a tail of fixed bytes. */
typedef enum { CT_NO_MARKER, CT_BEGIN_MARKER = 111, CT_END_MARKER = 222 } ct_marker_kind;

enum { CT_MARKER_SIZE = 8 };

typedef struct {
    ct_marker_kind kind;
    size_t offset;
} ct_marker;

size_t ct_marker_tail_size(ct_processor processor);
uint8_t ct_marker_tail_byte(ct_processor processor, size_t index);

/* The first whole marker that starts at `from` or later. `code` starts on an instruction. */
ct_marker ct_marker_next(ct_processor processor, const uint8_t *code, size_t size, size_t from);

/* Whether the nearest markers around that byte of this processor's code are a begin and an end. */
bool ct_code_is_marked(const uint8_t *code, size_t size, size_t offset);

#endif
