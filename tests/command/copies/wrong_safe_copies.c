/* The linker puts these in front of the real functions. FLAW says what they get wrong. */
#include <crashtest/handlers.h>

#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__typeof__(ct_safe_install) __real_ct_safe_install;
__typeof__(ct_safe_fetch) __real_ct_safe_fetch;
__typeof__(ct_safe_copy) __real_ct_safe_copy;

static bool has_flaw(const char *name) {
    const char *flaw = getenv("FLAW");
    return flaw && strcmp(flaw, name) == 0;
}

int __wrap_ct_safe_install(void) {
    return has_flaw("no-handler") ? 0 : __real_ct_safe_install();
}

uintptr_t __wrap_ct_safe_fetch(const void *address, uintptr_t fallback) {
    return __real_ct_safe_fetch(address, has_flaw("no-fallback") ? 0 : fallback);
}

int __wrap_ct_safe_copy(void *to, const void *from, size_t bytes, ct_copied *copied) {
    int error = __real_ct_safe_copy(to, from, bytes, copied);
    if (has_flaw("rounds-down"))
        copied->size -= copied->size % 64;
    if (has_flaw("spoils") && copied->size)
        *(char *)to ^= 1;
    return has_flaw("no-status") ? 0 : error;
}

size_t __wrap_ct_free_memory(const char *root) {
    (void)root;
    return (size_t)1 << 30;
}
/* NOLINTEND(bugprone-reserved-identifier) */
