/* Scratch folders, and keeping what is in them. Each that returns an int returns 0 or an errno
 * value. None follows a symbolic link that a program has left. */
#ifndef CT_RUN_FOLDERS_H
#define CT_RUN_FOLDERS_H

#include "base/text.h"

/* Makes an empty one under TMPDIR, and adds its absolute path. */
int ct_folder_make_scratch(ct_text *path);

/* Makes `parent` if need be, and in it a new folder named after `name`. Adds its path. */
int ct_folder_make_within(const char *parent, const char *name, ct_text *path);

void ct_folder_remove(const char *path);

/* Copies a file, or a folder with all that is in it, to a new name. */
int ct_folder_copy(const char *from, const char *to);

/* Writes a new file into a folder. */
int ct_folder_write(const char *folder, const char *name, const ct_text *text);

#endif
