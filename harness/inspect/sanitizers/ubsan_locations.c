#include "inspect/sanitizers/ubsan_locations.h"

#include "base/memory.h"

#include <link.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    uintptr_t file;
    uint32_t line, column;
} location;

typedef struct {
    pid_t process;
    bool rearm;
    int count;
} search;

static bool names_a_source_file(pid_t process, uintptr_t name) {
    char path[1024] = "";
    char suffix[16];
    ct_memory_read(process, name, path, sizeof path - 1);
    const char *dot = strrchr(path, '.');
    (void)snprintf(suffix, sizeof suffix, "%.8s ", dot ? dot : "?");
    return strstr(".c .cc .cpp .cxx .c++ .C .h .hh .hpp .hxx .inc .inl .ipp .tcc ", suffix) ||
           strstr(path, "/include/c++/");
}

/* It reads through the kernel, because the host may have protected some of its data. */
static void search_data(search *found, uintptr_t start, uintptr_t end) {
    enum { STEP = 4096 - sizeof(uintptr_t) };
    for (uintptr_t at = start & -sizeof(uintptr_t); at < end; at += STEP) {
        char bytes[STEP + sizeof(uintptr_t)];
        size_t size = ct_memory_read(found->process, at, bytes,
                                     end - at < sizeof bytes ? end - at : sizeof bytes);
        for (size_t i = 0; i + sizeof(location) <= size; i += sizeof(uintptr_t)) {
            location each;
            memcpy(&each, bytes + i, sizeof each);
            if (each.column != UINT32_MAX || !each.line || each.line >> 24 || !each.file ||
                !names_a_source_file(found->process, each.file))
                continue;
            found->count++;
            if (found->rearm)
                ((location *)(at + i))->column = 0;
        }
    }
}

static int search_module(struct dl_phdr_info *module, size_t size, void *found) {
    (void)size;
    const ElfW(Phdr) *last = module->dlpi_phdr + module->dlpi_phnum;
    uintptr_t constants_end = 0;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < last; part++)
        if (part->p_type == PT_GNU_RELRO)
            constants_end = part->p_vaddr + part->p_memsz;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < last; part++) {
        uintptr_t start = part->p_vaddr > constants_end ? part->p_vaddr : constants_end;
        if (part->p_type == PT_LOAD && (part->p_flags & PF_W))
            search_data(found, module->dlpi_addr + start,
                        module->dlpi_addr + part->p_vaddr + part->p_filesz);
    }
    return 0;
}

int ct_ubsan_marked_locations(pid_t process, bool rearm) {
    search found = {process, rearm, 0};
    dl_iterate_phdr(search_module, &found);
    return found.count;
}
