#include "crashers/page.h"

#include "crashers/crasher.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

size_t ct_page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

void *ct_page_map(int protection) {
    void *page = mmap(NULL, ct_page_size(), protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) {
        ct_note_obstacle("cannot map a page", errno);
        return NULL;
    }
    return page;
}

void ct_page_unmap(void *page) {
    munmap(page, ct_page_size());
}
