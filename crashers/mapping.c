/* Accesses that a mapping refuses. */
#include "crashers/crasher.h"
#include "crashers/page.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* The page comes from mmap, so the compiler cannot know that the volatile store is illegal. */
CT_CRASHER(read_only_write) void ct_crash_read_only_write(void) {
    void *page = ct_page_map(PROT_READ);
    if (!page)
        return;
    ct_note_target(page);
    CT_MARK_BEGIN();
    *(volatile char *)page = 1;
    CT_MARK_END();
    ct_page_unmap(page);
}

/* Returns MAP_FAILED, with errno set, on failure. */
static void *map_then_truncate(int file) {
    if (ftruncate(file, (off_t)ct_page_size()) != 0)
        return MAP_FAILED;
    void *page = mmap(NULL, ct_page_size(), PROT_READ, MAP_SHARED, file, 0);
    if (page != MAP_FAILED && ftruncate(file, 0) != 0) {
        ct_page_unmap(page);
        return MAP_FAILED;
    }
    return page;
}

/* The file has no name, so that the crash leaves nothing behind. */
static void *map_truncated_page(void) {
    int file = memfd_create("crashtest-truncated", MFD_CLOEXEC);
    if (file < 0) {
        ct_note_obstacle("cannot create a file in memory", errno);
        return NULL;
    }
    void *page = map_then_truncate(file);
    if (page == MAP_FAILED) {
        ct_note_obstacle("cannot map and truncate a file in memory", errno);
        page = NULL;
    }
    close(file);
    return page;
}

/* The load is volatile, so it stays although nothing uses its value. */
CT_CRASHER(truncated_mmap) void ct_crash_truncated_mmap(void) {
    void *page = map_truncated_page();
    if (!page)
        return;
    ct_note_target(page);
    CT_MARK_BEGIN();
    volatile char value = *(const volatile char *)page;
    CT_MARK_END();
    (void)value;
    ct_page_unmap(page);
}
