/* Some libraries do not survive a failed allocation: glibc's regcomp frees a block twice, and libdw
 * exits. So they are called only when there is room to spare. */
#ifndef CT_BASE_HEADROOM_H
#define CT_BASE_HEADROOM_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

static inline bool ct_has_headroom(size_t mebibytes) {
    size_t size = mebibytes << 20;
    void *room = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return room != MAP_FAILED && munmap(room, size) == 0;
}

/* Whether this thread's stack has so much left. False on a fiber's, whose end is unknown. */
static inline bool ct_has_stack_room(size_t kibibytes) {
    static __thread void *lowest;
    static __thread size_t size;
    pthread_attr_t attributes;
    if (!size && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    return !size || (left < size && left / 1024 >= kibibytes);
}

#endif
