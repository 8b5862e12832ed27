#include "base/lazy.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static char last_error[256];

static bool give_up(ct_lazy *library) {
    const char *message = dlerror();
    (void)snprintf(last_error, sizeof last_error, "%s", message ? message : library->soname);
    if (library->handle)
        dlclose(library->handle);
    library->handle = NULL;
    return false;
}

bool ct_lazy_open(ct_lazy *library) {
    if (library->users == 0) {
        library->handle = dlopen(library->soname, RTLD_LAZY | RTLD_LOCAL);
        if (!library->handle)
            return give_up(library);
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
