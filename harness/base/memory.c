#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

static int open_memory(pid_t thread, int access) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/mem", thread);
    return open(path, access | O_CLOEXEC);
}

/* For where a seccomp filter that forbids ptrace forbids process_vm_readv along with it. */
static ssize_t read_through_proc(pid_t thread, uintptr_t address, void *buffer, size_t size) {
    int memory = open_memory(thread, O_RDONLY);
    ssize_t done = memory < 0 ? -1 : pread(memory, buffer, size, (off_t)address);
    if (memory >= 0)
        close(memory);
    return done;
}

static bool uses_only_proc;

void ct_memory_use_only_proc(void) {
    uses_only_proc = true;
}

static ssize_t read_directly(pid_t thread, uintptr_t address, void *buffer, size_t size) {
    /* The kernel promises a partial read only between pieces, so split at the page's end. */
    size_t page = (size_t)getpagesize();
    size_t first = page - address % page < size ? page - address % page : size;
    struct iovec local = {buffer, size};
    struct iovec remote[] = {{(void *)address, first}, {(void *)(address + first), size - first}};
    return process_vm_readv(thread, &local, 1, remote, first < size ? 2 : 1, 0);
}

size_t ct_memory_read(pid_t thread, uintptr_t address, void *buffer, size_t size) {
    ssize_t done = uses_only_proc ? -1 : read_directly(thread, address, buffer, size);
    if (uses_only_proc || (done < 0 && (errno == EPERM || errno == ENOSYS || errno == EACCES)))
        done = read_through_proc(thread, address, buffer, size);
    return done < 0 ? 0 : (size_t)done;
}

uintptr_t ct_memory_word(pid_t thread, uintptr_t address) {
    uintptr_t word = 0;
    return ct_memory_read(thread, address, &word, sizeof word) == sizeof word ? word : 0;
}

bool ct_memory_patch(pid_t thread, uintptr_t address, const void *bytes, size_t size) {
    int memory = open_memory(thread, O_WRONLY);
    bool done = memory >= 0 && pwrite(memory, bytes, size, (off_t)address) == (ssize_t)size;
    if (memory >= 0)
        close(memory);
    return done;
}
