/* A file of assembly text or ELF, and its marked regions. */
#ifndef CT_MARKERS_MARKED_FILE_H
#define CT_MARKERS_MARKED_FILE_H

#include "markers/regions.h"

enum { CT_MARKED_FILE_LIMIT_MIB = 512 };

typedef struct {
    const char *path;
    ct_text contents; /* text is made plain: UTF-8 with no byte-order mark, and line feeds */
    ct_regions regions;
} ct_marked_file;

/* Returns false, with no regions, if they have a problem. Free the file either way. */
bool ct_marked_file_read(ct_marked_file *file, const char *path);
void ct_marked_file_free(ct_marked_file *file);

#endif
