/* The marked regions of assembly text. */
#ifndef CT_MARKERS_ASSEMBLY_REGIONS_H
#define CT_MARKERS_ASSEMBLY_REGIONS_H

#include "markers/regions.h"

/* Returns false if there is a problem. The regions point into the text, which is never NULL. */
bool ct_assembly_regions(const char *text, size_t size, ct_regions *regions);

#endif
