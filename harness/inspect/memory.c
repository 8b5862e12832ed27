#include "inspect/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

/* For where a seccomp filter that forbids ptrace forbids process_vm_readv along with it. */
static ssize_t read_through_proc(pid_t thread, uintptr_t address, void *buffer, size_t size) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/mem", thread);
    int memory = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t done = memory < 0 ? -1 : pread(memory, buffer, size, (off_t)address);
    if (memory >= 0)
        close(memory);
    return done;
}

size_t ct_memory_read(pid_t thread, uintptr_t address, void *buffer, size_t size) {
    /* The kernel promises a partial read only between pieces, so split at the page's end. */
    size_t page = (size_t)getpagesize();
    size_t first = page - address % page < size ? page - address % page : size;
    struct iovec local = {buffer, size};
    struct iovec remote[] = {{(void *)address, first}, {(void *)(address + first), size - first}};
    ssize_t done = process_vm_readv(thread, &local, 1, remote, first < size ? 2 : 1, 0);
    if (done < 0 && (errno == EPERM || errno == ENOSYS || errno == EACCES))
        done = read_through_proc(thread, address, buffer, size);
    return done < 0 ? 0 : (size_t)done;
}

uintptr_t ct_memory_word(pid_t thread, uintptr_t address) {
    uintptr_t word = 0;
    return ct_memory_read(thread, address, &word, sizeof word) == sizeof word ? word : 0;
}
