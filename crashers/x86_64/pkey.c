/* A load that a memory protection key forbids. */
#include "crashers/crasher.h"

#include <cpuid.h>
#include <stdint.h>

enum { CPUID_EXTENDED_FEATURES = 7 };

/* Without them, reading PKRU is an undefined instruction. */
static bool keys_are_enabled(void) {
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    return __get_cpuid_count(CPUID_EXTENDED_FEATURES, 0, &eax, &ebx, &ecx, &edx) &&
           (ecx & bit_OSPKE) != 0;
}

static uint32_t read_pkru(void) {
    uint32_t rights = 0;
    __asm__ volatile("rdpkru" : "=a"(rights) : "c"(0) : "rdx");
    return rights;
}

static void write_pkru(uint32_t rights) {
    __asm__ volatile("wrpkru" : : "a"(rights), "c"(0), "d"(0) : "memory");
}

CT_CRASHER(pkey) void ct_crash_pkey(void) {
    if (!keys_are_enabled()) {
        ct_note_obstacle("this processor or kernel has no memory protection keys", 0);
        return;
    }
    /* pkey_alloc edits this thread's rights, and pkey_free does not put them back. */
    uint32_t saved_rights = read_pkru();
    ct_read_under_new_key();
    write_pkru(saved_rights);
}
