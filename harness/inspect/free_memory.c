#include "inspect/free_memory.h"

#include "base/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *mount;
    const char *limits[2];
    const char *usage;
    const char *reclaimable; /* a key of memory.stat */
} hierarchy;

static const hierarchy version_1 = {"/sys/fs/cgroup/memory",
                                    {"memory.limit_in_bytes", "memory.memsw.limit_in_bytes"},
                                    "memory.usage_in_bytes",
                                    "\ntotal_inactive_file "};
static const hierarchy version_2 = {
    "/sys/fs/cgroup", {"memory.max", "memory.high"}, "memory.current", "\ninactive_file "};

static size_t smaller(size_t one, size_t other) {
    return one < other ? one : other;
}

/* Adds nothing if the file cannot be read. */
static void add_file(ct_text *text, const char *folder, const char *name) {
    ct_text path = {0};
    ct_text_add(&path, "%s/%s", folder, name);
    ct_text_add_file(text, ct_text_string(&path));
    ct_text_free(&path);
}

/* The number after `key` in a file, or `otherwise` if there is none, as in "max". */
static size_t number_in(const char *folder, const char *name, const char *key, size_t otherwise) {
    ct_text text = {0};
    ct_text_add(&text, "\n");
    add_file(&text, folder, name);
    const char *found = strstr(ct_text_string(&text), key);
    const char *digits = found ? found + strlen(key) : "";
    char *end;
    size_t number = strtoull(digits, &end, 10);
    number = end == digits ? otherwise : number;
    ct_text_free(&text);
    return number;
}

static size_t room_in_group(const hierarchy *files, const char *folder) {
    size_t limit = smaller(number_in(folder, files->limits[0], "", SIZE_MAX),
                           number_in(folder, files->limits[1], "", SIZE_MAX));
    size_t used = number_in(folder, files->usage, "", 0);
    used -= smaller(used, number_in(folder, "memory.stat", files->reclaimable, 0));
    return limit - smaller(limit, used);
}

/* Any ancestor may set the limit. In a container the mount's top is the container's own group, and
 * the folders beneath it that `group` names may not exist. */
static size_t room_in_lineage(const char *root, const hierarchy *files, const char *group) {
    ct_text folder = {0};
    ct_text_add(&folder, "%s%s", root, files->mount);
    size_t room = room_in_group(files, ct_text_string(&folder));
    while (group[0] == '/' && group[1]) {
        size_t length = 1 + strcspn(group + 1, "/");
        ct_text_append(&folder, group, length);
        room = smaller(room, room_in_group(files, ct_text_string(&folder)));
        group += length;
    }
    ct_text_free(&folder);
    return room;
}

/* A line is ID:CONTROLLERS:GROUP, with no controllers in version 2. */
static size_t room_by_line(const char *root, char *line) {
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line)
        return SIZE_MAX;
    if (!*controllers)
        return room_in_lineage(root, &version_2, line);
    return strstr(controllers, "memory") ? room_in_lineage(root, &version_1, line) : SIZE_MAX;
}

size_t ct_free_memory(const char *root) {
    size_t room = number_in(root, "proc/meminfo", "\nMemAvailable:", 0) * 1024;
    ct_text groups = {0};
    add_file(&groups, root, "proc/self/cgroup");
    for (char *rest = groups.data, *line; (line = strsep(&rest, "\n"));)
        room = smaller(room, room_by_line(root, line));
    ct_text_free(&groups);
    return room;
}
