/* Which file lies at which address in a process, in the form of /proc/PID/maps. */
#ifndef CT_INSPECT_ADDRESS_MAP_H
#define CT_INSPECT_ADDRESS_MAP_H

#include "base/text.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct {
    uintptr_t start;
    uintptr_t end;
    bool readable;
    bool executable;
    off_t offset;     /* in its file */
    const char *path; /* points into the map, and is not NUL-terminated */
    size_t path_size;
} ct_mapping;

/* Adds the map of a thread's process to `map`. Returns 0 or an errno value. */
int ct_address_map_read(ct_text *map, pid_t thread);

/* Parses the line at `*cursor` and moves past it. Returns false at the end of the map. */
bool ct_address_map_next(const char **cursor, ct_mapping *mapping);

bool ct_address_map_find(const ct_text *map, uintptr_t address, ct_mapping *mapping);
bool ct_address_map_is_code(const ct_text *map, uintptr_t address);
bool ct_address_map_is_libc(const ct_text *map, uintptr_t address);

/* Adds the lines of `map` that are about the same file as `address`. */
void ct_address_map_add_module(ct_text *lines, const ct_text *map, uintptr_t address);

/* The start of the code segment that holds the address, among the first modules that this process
 * loaded; or 0. A child that was forked when there were so many has the same module there, so its
 * code can be named later without a copy of its map. The very first is the executable. */
uintptr_t ct_own_code_start(uintptr_t address, size_t module_count);

#endif
