#include "checks/thread_locals.h"

#include <link.h>
#include <stddef.h>

typedef struct {
    size_t module;
    size_t offset;
} tls_index;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the ABI's own function, in no header */
extern void *__tls_get_addr(tls_index *index);

static int allocate_for(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size, (void)unused;
    if (module->dlpi_tls_modid && !module->dlpi_tls_data)
        __tls_get_addr(&(tls_index){.module = module->dlpi_tls_modid});
    return 0;
}

void ct_allocate_thread_locals(void) {
    dl_iterate_phdr(allocate_for, NULL);
}
