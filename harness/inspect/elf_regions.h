/* The marked regions in the code of an ELF object, executable or library. */
#ifndef CT_INSPECT_ELF_REGIONS_H
#define CT_INSPECT_ELF_REGIONS_H

#include "inspect/regions.h"

/* Returns false if there is a problem. The regions point into the image. */
bool ct_elf_regions(char *image, size_t size, ct_regions *regions);

#endif
