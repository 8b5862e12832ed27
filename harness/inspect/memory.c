#include "inspect/memory.h"

#include <sys/uio.h>
#include <unistd.h>

size_t ct_memory_read(pid_t thread, uintptr_t address, void *buffer, size_t size) {
    /* The kernel promises a partial read only between pieces, so split at the page's end. */
    size_t page = (size_t)getpagesize();
    size_t first = page - address % page < size ? page - address % page : size;
    struct iovec local = {buffer, size};
    struct iovec remote[] = {{(void *)address, first}, {(void *)(address + first), size - first}};
    ssize_t done = process_vm_readv(thread, &local, 1, remote, first < size ? 2 : 1, 0);
    return done < 0 ? 0 : (size_t)done;
}

uintptr_t ct_memory_word(pid_t thread, uintptr_t address) {
    uintptr_t word = 0;
    return ct_memory_read(thread, address, &word, sizeof word) == sizeof word ? word : 0;
}
