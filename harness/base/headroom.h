/* Some libraries do not survive a failed allocation: glibc's regcomp frees a block twice, and libdw
 * exits. So they are called only when there is room to spare. */
#ifndef CT_BASE_HEADROOM_H
#define CT_BASE_HEADROOM_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>

static inline bool ct_has_headroom(size_t mebibytes) {
    size_t size = mebibytes << 20;
    void *room = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return room != MAP_FAILED && munmap(room, size) == 0;
}

#endif
