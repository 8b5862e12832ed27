#include "inspect/module_search.h"

#include "inspect/address_map.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool part_holds(int file, const ct_mapping *part, off_t file_size, const char *string) {
    size_t size = part->end - part->start;
    size_t left = part->offset < file_size ? (size_t)(file_size - part->offset) : 0;
    size = size < left ? size : left;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, part->offset);
    if (bytes == MAP_FAILED)
        return false;
    bool holds = memmem(bytes, size, string, strlen(string)) != NULL;
    munmap(bytes, size);
    return holds;
}

/* Only the parts that are mapped, since debug information can be many times as large. */
static bool module_holds(const ct_text *map, const ct_mapping *code, const char *string) {
    static struct stat searched[256];
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%.*s", (int)code->path_size, code->path);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    struct stat *known = &searched[status.st_ino % (sizeof searched / sizeof *searched)];
    if (known->st_ino == status.st_ino && known->st_dev == status.st_dev &&
        known->st_mtime == status.st_mtime)
        return false;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ct_text parts = {0};
    ct_address_map_add_module(&parts, map, code->start);
    bool holds = false;
    ct_mapping part;
    for (const char *at = ct_text_string(&parts); !holds && ct_address_map_next(&at, &part);)
        holds = part_holds(file, &part, status.st_size, string);
    if (!holds && file >= 0)
        *known = status;
    ct_text_free(&parts);
    close(file);
    return holds;
}

bool ct_modules_hold(pid_t thread, const char *string) {
    ct_text map = {0};
    ct_address_map_read(&map, thread);
    bool holds = false;
    ct_mapping each;
    for (const char *at = ct_text_string(&map); !holds && ct_address_map_next(&at, &each);)
        holds = each.executable && *each.path == '/' && module_holds(&map, &each, string);
    ct_text_free(&map);
    return holds;
}
