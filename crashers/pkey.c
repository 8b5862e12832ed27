/* A load that a memory protection key forbids. */
#include "crashers/crasher.h"
#include "crashers/page.h"

#include <errno.h>
#include <sys/mman.h>

/* The load is volatile, so it stays although nothing uses its value. */
CT_CRASHER(pkey) static void read_page_under(int key) {
    void *page = ct_page_map(PROT_READ);
    if (!page)
        return;
    if (pkey_mprotect(page, ct_page_size(), PROT_READ, key) == 0) {
        ct_note_target(page);
        CT_MARK_BEGIN();
        volatile char value = *(const volatile char *)page;
        CT_MARK_END();
        (void)value;
    } else {
        ct_note_obstacle("cannot give a page a protection key", errno);
    }
    ct_page_unmap(page);
}

void ct_read_under_new_key(void) {
    int key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
    if (key < 0) {
        ct_note_obstacle("cannot allocate a protection key", errno);
        return;
    }
    read_page_under(key);
    pkey_free(key);
}
