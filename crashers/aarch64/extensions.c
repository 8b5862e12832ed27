/* Faults of features that only some AArch64 processors have. Each has a function that says why this
 * one cannot raise it, or returns NULL. */
#include "crashers/catalogue.h"
#include "crashers/crasher.h"
#include "crashers/page.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define HAS_PERMISSION_OVERLAYS (UINT64_C(1) << 63) /* HWCAP2_POE */
#define NO_AUTHENTICATION "this processor or kernel has no pointer authentication"

/* Signs x17, flips a bit of the signature, and authenticates it. A wrong key or modifier would
 * pass by chance once in 128 times. As hints, the instructions need no -march. */
#define FAIL_AUTHENTICATION                                                                        \
    "mov x17, %0\n\t"                                                                              \
    "mov x16, 0\n\t"                                                                               \
    "hint 8\n\t" /* pacia1716 */                                                                   \
    "eor x17, x17, 1 << 54\n\t"                                                                    \
    "hint 12\n\t" /* autia1716 */

static unsigned field(uint64_t id_register, unsigned shift) {
    return (unsigned)(id_register >> shift) & 0xf;
}

/* FEAT_FPAC. The kernel answers reads of these registers. One field of the three is in use. */
static bool traps_on_authentication(void) {
    enum { APA = 4, API = 8, APA3 = 12, FPAC = 4 };
    uint64_t first = 0;
    uint64_t second = 0;
    __asm__ volatile("mrs %0, id_aa64isar1_el1\n\tmrs %1, s3_0_c0_c6_2"
                     : "=r"(first), "=r"(second));
    return (field(first, APA) | field(first, API) | field(second, APA3)) >= FPAC;
}

const char *ct_obstacle_to_pointer_auth(void) {
    if (!(getauxval(AT_HWCAP) & HWCAP_PACA))
        return NO_AUTHENTICATION;
    return traps_on_authentication()
               ? "this processor traps on the authentication itself, which pointer-auth-trap tries"
               : NULL;
}

const char *ct_obstacle_to_pointer_auth_trap(void) {
    if (!(getauxval(AT_HWCAP) & HWCAP_PACA))
        return NO_AUTHENTICATION;
    return traps_on_authentication()
               ? NULL
               : "this processor faults only when the pointer is used, which pointer-auth tries";
}

CT_CRASHER(pointer_auth) void ct_crash_pointer_auth(void) {
    if (!ct_is_clear_of(ct_obstacle_to_pointer_auth()))
        return;
    void (*function)(void) = NULL;
    __asm__ volatile(FAIL_AUTHENTICATION "mov %0, x17"
                     : "=r"(function)
                     : "0"(ct_stubs_end)
                     : "x16", "x17");
    function();
    CT_KEEP_FRAME();
}

CT_CRASHER(pointer_auth_trap) void ct_crash_pointer_auth_trap(void) {
    if (!ct_is_clear_of(ct_obstacle_to_pointer_auth_trap()))
        return;
    CT_MARK_BEGIN();
    __asm__ volatile(FAIL_AUTHENTICATION : : "r"(ct_stubs_end) : "x16", "x17");
    CT_MARK_END();
}

const char *ct_obstacle_to_tag_mismatch(void) {
    return getauxval(AT_HWCAP2) & HWCAP2_MTE ? NULL
                                             : "this processor or kernel has no memory tagging";
}

/* A new page has tag 0. It is written first, since the shared page of zeroes may have no tags. */
CT_CRASHER(tag_mismatch) static void read_with_another_tag(void) {
    char *page = ct_page_map(PROT_READ | PROT_WRITE | PROT_MTE);
    if (!page)
        return;
    *(volatile char *)page = 1;
    ct_note_target(page);
    CT_MARK_BEGIN();
    volatile char value = *(const volatile char *)((uintptr_t)page | UINT64_C(1) << 56);
    CT_MARK_END();
    (void)value;
    ct_page_unmap(page);
}

CT_CRASHER(tag_mismatch) void ct_crash_tag_mismatch(void) {
    if (!ct_is_clear_of(ct_obstacle_to_tag_mismatch()))
        return;
    long usual = prctl(PR_GET_TAGGED_ADDR_CTRL, 0UL, 0UL, 0UL, 0UL);
    unsigned long checking = ((unsigned long)usual & ~PR_MTE_TCF_MASK) | PR_MTE_TCF_SYNC;
    if (prctl(PR_SET_TAGGED_ADDR_CTRL, checking, 0UL, 0UL, 0UL) != 0) {
        ct_note_obstacle("cannot turn on the checking of memory tags", errno);
        return;
    }
    read_with_another_tag();
    prctl(PR_SET_TAGGED_ADDR_CTRL, usual, 0UL, 0UL, 0UL);
}

const char *ct_obstacle_to_pkey(void) {
    return getauxval(AT_HWCAP2) & HAS_PERMISSION_OVERLAYS
               ? NULL
               : "this processor or kernel has no memory protection keys";
}

/* A key that is not allocated forbids everything, so the rights end as they began. */
CT_CRASHER(pkey) void ct_crash_pkey(void) {
    if (ct_is_clear_of(ct_obstacle_to_pkey()))
        ct_read_under_new_key();
    CT_KEEP_FRAME();
}
