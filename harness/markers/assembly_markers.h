/* Finds the markers in assembly text, one at a time. */
#ifndef CT_MARKERS_ASSEMBLY_MARKERS_H
#define CT_MARKERS_ASSEMBLY_MARKERS_H

#include "markers/assembly_lexer.h"
#include "markers/markers.h"

/* A region is opened and closed in one style. */
typedef enum { CT_STYLE_BYTES, CT_STYLE_OSACA, CT_STYLE_LLVM_MCA } ct_marker_style;

typedef struct {
    ct_marker_kind kind;
    ct_marker_style style;
    size_t first_line;
    size_t last_line;
    const char *name; /* of an LLVM-MCA region; it points into the text */
    size_t name_size;
} ct_text_marker;

/* Calls `found` for each marker, and stops as soon as that returns false. Returns whether it got
 * to the end. */
bool ct_assembly_each_marker(const char *text, size_t size,
                             bool (*found)(void *context, const ct_text_marker *marker),
                             void *context);

#endif
