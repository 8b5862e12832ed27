/* The marked regions in the code of an ELF object, executable or library. */
#ifndef CT_MARKERS_ELF_REGIONS_H
#define CT_MARKERS_ELF_REGIONS_H

#include "markers/regions.h"

/* Returns false if there is a problem. The regions point into the image. */
bool ct_elf_regions(char *image, size_t size, ct_regions *regions);

#endif
