/* Where an address lies among the markers in a child's code. */
#ifndef CT_MARKERS_MARKING_H
#define CT_MARKERS_MARKING_H

#include <stdint.h>
#include <sys/types.h>

typedef enum {
    CT_MARKING_UNKNOWN, /* nobody looked, or the code could not be read */
    CT_MARKING_OUT_OF_MEMORY,
    CT_MARKING_INSIDE,
    CT_MARKING_OUTSIDE,
    CT_MARKING_UNCLOSED, /* after a begin marker that no end marker closes */
} ct_marking;

/* Reads outwards from the address to the nearest marker on each side, within its mapping. */
ct_marking ct_marking_read(pid_t thread, uintptr_t address);

#endif
