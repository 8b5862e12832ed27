#include "inspect/address_map.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int ct_address_map_read(ct_text *map, pid_t thread) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/maps", thread);
    return ct_text_add_file(map, path);
}

bool ct_address_map_next(const char **cursor, ct_mapping *mapping) {
    const char *end = strchr(*cursor, '\n');
    if (!end)
        return false;
    char *at;
    mapping->start = strtoul(*cursor, &at, 16);
    mapping->end = strtoul(at + 1, &at, 16);
    mapping->readable = at[1] == 'r';
    mapping->executable = at[3] == 'x';
    mapping->offset = (off_t)strtoull(at + strlen(" rwxp"), NULL, 16);
    const char *path = at + strcspn(at, "/[\n");
    mapping->path = path;
    mapping->path_size = (size_t)(end - path);
    *cursor = end + 1;
    return true;
}

bool ct_address_map_find(const ct_text *map, uintptr_t address, ct_mapping *mapping) {
    for (const char *cursor = ct_text_string(map); ct_address_map_next(&cursor, mapping);)
        if (address >= mapping->start && address < mapping->end)
            return true;
    return false;
}

bool ct_address_map_is_code(const ct_text *map, uintptr_t address) {
    ct_mapping mapping;
    return ct_address_map_find(map, address, &mapping) && mapping.executable;
}

bool ct_address_map_is_libc(const ct_text *map, uintptr_t address) {
    ct_mapping mapping;
    return ct_address_map_find(map, address, &mapping) &&
           (memmem(mapping.path, mapping.path_size, "/libc.so", strlen("/libc.so")) ||
            memmem(mapping.path, mapping.path_size, "/libc-2.", strlen("/libc-2.")));
}

void ct_address_map_add_module(ct_text *lines, const ct_text *map, uintptr_t address) {
    ct_mapping wanted;
    if (!ct_address_map_find(map, address, &wanted) || wanted.path_size == 0)
        return;
    ct_mapping each;
    for (const char *line = map->data, *next = line; ct_address_map_next(&next, &each); line = next)
        if (each.path_size == wanted.path_size &&
            memcmp(each.path, wanted.path, each.path_size) == 0)
            ct_text_append(lines, line, (size_t)(next - line));
}

typedef struct {
    uintptr_t address;
    size_t modules_left;
    uintptr_t start;
} search;

static int module_holds(struct dl_phdr_info *module, size_t size, void *context) {
    search *wanted = context;
    (void)size;
    if (wanted->modules_left-- == 0)
        return -1;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
            wanted->address - start < segment->p_memsz)
            wanted->start = start;
    }
    return wanted->start != 0;
}

uintptr_t ct_own_code_start(uintptr_t address, size_t module_count) {
    search wanted = {address, module_count, 0};
    dl_iterate_phdr(module_holds, &wanted);
    return wanted.start;
}
