#include "inspect/gpus.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

enum { DISPLAY_CLASS = 0x03, LARGEST_CLASS = 0xffffff, LARGEST_ID = 0xffff, LARGEST_FILE = 4096 };

const char *ct_gpu_vendor_name(const ct_gpu *gpu) {
    static const struct {
        int id;
        const char *name;
    } vendors[] = {{0x10de, "NVIDIA"}, {0x1002, "AMD"}, {0x1022, "AMD"}, {0x8086, "Intel"}};
    for (size_t i = 0; i < CT_COUNT(vendors); i++)
        if (vendors[i].id == gpu->vendor)
            return vendors[i].name;
    return NULL;
}

/* Returns -1 unless the file holds one hexadecimal number, up to `largest`. */
static int read_number(const char *devices, const char *address, const char *name, long largest) {
    char path[PATH_MAX];
    struct stat status;
    ct_text text = {0};
    bool is_read = snprintf(path, sizeof path, "%s/%s/%s", devices, address, name) < PATH_MAX &&
                   stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                   ct_text_add_file_within(&text, path, LARGEST_FILE) == 0;
    const char *start = ct_text_string(&text);
    start += strncmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    char *end;
    long number = strtol(start, &end, 16);
    bool is_valid =
        is_read && end != start && !end[strspn(end, " \t\r\n")] && number >= 0 && number <= largest;
    ct_text_free(&text);
    return is_valid ? (int)number : -1;
}

static int look_at(ct_gpus *gpus, const char *devices, const char *address, ct_text *trace) {
    int class = read_number(devices, address, "class", LARGEST_CLASS);
    if (class < 0) {
        ct_text_add(trace, "%s has no class that can be read\n", address);
        return 0;
    }
    bool is_display = class >> 16 == DISPLAY_CLASS;
    ct_text_add(trace, "%s has class %06x, which is %s\n", address, (unsigned)class,
                is_display ? "a display controller" : "something else");
    ct_gpu *gpu = is_display ? CT_PUSH(gpus) : NULL;
    if (!gpu)
        return is_display ? ENOMEM : 0;
    (void)snprintf(gpu->address, sizeof gpu->address, "%s", address);
    gpu->vendor = read_number(devices, address, "vendor", LARGEST_ID);
    gpu->device = read_number(devices, address, "device", LARGEST_ID);
    return 0;
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

int ct_gpus_find(ct_gpus *gpus, const char *sysfs, ct_text *trace) {
    char devices[PATH_MAX];
    if (snprintf(devices, sizeof devices, "%s/bus/pci/devices", sysfs) >= PATH_MAX)
        return ENAMETOOLONG;
    ct_text_add(trace, "listing %s\n", devices);
    struct dirent **entries = NULL;
    int count = scandir(devices, &entries, is_visible, alphasort);
    int error = count < 0 ? errno : 0;
    for (int i = 0; i < count; i++) {
        error = error ? error : look_at(gpus, devices, entries[i]->d_name, trace);
        free(entries[i]);
    }
    free(entries);
    return error;
}
