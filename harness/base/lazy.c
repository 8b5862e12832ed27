#include "base/lazy.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TLS_FUNCTION "__tls_get_addr"

static char last_error[256];

static bool give_up(ct_lazy *library) {
    const char *message = dlerror();
    (void)snprintf(last_error, sizeof last_error, "%s", message ? message : library->soname);
    if (library->handle)
        dlclose(library->handle);
    library->handle = NULL;
    return false;
}

static uintptr_t dynamic_value(const struct link_map *module, long tag) {
    const ElfW(Dyn) *entry = module->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static void rebind_tls_function(const struct link_map *module, void *function) {
    const ElfW(Rela) *calls = (const void *)dynamic_value(module, DT_JMPREL);
    const ElfW(Sym) *symbols = (const void *)dynamic_value(module, DT_SYMTAB);
    const char *names = (const char *)dynamic_value(module, DT_STRTAB);
    size_t size = calls && symbols && names ? dynamic_value(module, DT_PLTRELSZ) : 0;
    for (size_t i = 0; size && i < size / sizeof *calls; i++) {
        uintptr_t slot = module->l_addr + calls[i].r_offset;
        void *page = (void *)(slot & -(uintptr_t)getpagesize());
        if (strcmp(names + symbols[ELF64_R_SYM(calls[i].r_info)].st_name, TLS_FUNCTION) == 0 &&
            mprotect(page, 1, PROT_READ | PROT_WRITE) == 0)
            *(void **)slot = function;
    }
}

/* Older sanitizers wrap __tls_get_addr to guess the bounds of a loaded library's thread-local data.
 * If malloc puts that 16 bytes into a page they guess wrongly, and every later leak check crashes.
 * So the library, and those that were loaded for it, call the loader's own function. */
static void hide_tls_from_sanitizers(void *handle) {
    void *loaders = dlsym(handle, TLS_FUNCTION);
    const struct link_map *module = NULL;
    if (!loaders || loaders == dlsym(RTLD_DEFAULT, TLS_FUNCTION))
        return;
    dlinfo(handle, RTLD_DI_LINKMAP, &module);
    for (; module; module = module->l_next)
        rebind_tls_function(module, loaders);
}

bool ct_lazy_open(ct_lazy *library) {
    if (library->users == 0) {
        library->handle = dlopen(library->soname, RTLD_LAZY | RTLD_LOCAL);
        if (!library->handle)
            return give_up(library);
        hide_tls_from_sanitizers(library->handle);
        for (size_t i = 0; library->names[i]; i++) {
            void *symbol = dlsym(library->handle, library->names[i]);
            if (!symbol)
                return give_up(library);
            memcpy((char *)library->table + i * sizeof symbol, &symbol, sizeof symbol);
        }
    }
    library->users++;
    return true;
}

void ct_lazy_close(ct_lazy *library) {
    if (--library->users == 0) {
        dlclose(library->handle);
        library->handle = NULL;
    }
}

const char *ct_lazy_error(void) {
    return last_error;
}
