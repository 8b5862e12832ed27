/* The marked regions of one file, or what is wrong with it. */
#ifndef CT_MARKERS_REGIONS_H
#define CT_MARKERS_REGIONS_H

#include "base/array.h"
#include "base/text.h"
#include "markers/markers.h"

typedef struct {
    const char *section; /* NULL in text */
    uint64_t start;      /* an address, or in text the number of a line */
    uint64_t end;        /* just past the region */
    const char *bytes;   /* its code or its lines, within the scanned file */
    size_t size;
} ct_region;

/* All zeroes is the empty list. */
typedef struct {
    CT_ARRAY(ct_region) list; /* in the order of their begin markers */
    CT_ARRAY(char *) names;   /* what their sections point at */
    ct_processor processor;   /* of an ELF file */
    ct_text problem;          /* what is wrong with the file, and where */
    bool is_our_failure;      /* the file is not to blame for the problem */
} ct_regions;

/* These two note the problem and return false. */
bool ct_regions_reject(ct_regions *regions, const char *format, ...) CT_PRINTF(2);
bool ct_regions_give_up(ct_regions *regions, const char *why);

void ct_regions_free(ct_regions *regions);

#endif
