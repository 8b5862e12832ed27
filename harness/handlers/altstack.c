/* An alternate signal stack for the calling thread. */
#include <crashtest/handlers.h>

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "handlers/thread_local.h"

/* Enough for a crash reporter that unwinds and symbolizes. Untouched pages cost no memory. */
enum { ROOM_FOR_HANDLERS = 256 * 1024 };

static CT_EAGER_THREAD_LOCAL stack_t ours;
static CT_EAGER_THREAD_LOCAL stack_t replaced;

static size_t page_size(void) {
    return getauxval(AT_PAGESZ);
}

/* The signal frame grows with the processor's registers, so MINSIGSTKSZ can be too small. A kernel
 * that does not give the size gives 0, and the frame then comes out of the room. */
static size_t size_to_replace(const stack_t *current) {
    size_t size = getauxval(AT_MINSIGSTKSZ) + ROOM_FOR_HANDLERS;
    if (size < current->ss_size)
        size = current->ss_size;
    return (size + page_size() - 1) & ~(page_size() - 1);
}

static void unmap_stack(void) {
    munmap((char *)ours.ss_sp - page_size(), page_size() + ours.ss_size);
    ours = (stack_t){0};
}

static int map_stack(size_t size) {
    char *guard =
        mmap(NULL, page_size() + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED)
        return errno;
    ours = (stack_t){.ss_sp = guard + page_size(), .ss_size = size};
    if (mprotect(ours.ss_sp, size, PROT_READ | PROT_WRITE) == 0)
        return 0;
    int error = errno;
    unmap_stack();
    return error;
}

int ct_altstack_install(void) {
    stack_t current = {0};
    if (sigaltstack(NULL, &current) != 0)
        return errno;
    if (current.ss_flags & SS_ONSTACK)
        return EPERM;
    if (ours.ss_sp && current.ss_sp == ours.ss_sp)
        return 0;
    int error = ours.ss_sp ? 0 : map_stack(size_to_replace(&current));
    if (error)
        return error;
    if (sigaltstack(&ours, NULL) != 0)
        return errno;
    replaced = current;
    return 0;
}

int ct_altstack_uninstall(void) {
    if (!ours.ss_sp)
        return ENOENT;
    stack_t current = {0};
    if (sigaltstack(NULL, &current) != 0)
        return errno;
    if (current.ss_sp != ours.ss_sp && !(current.ss_flags & SS_DISABLE))
        return EBUSY;
    if (current.ss_sp == ours.ss_sp && sigaltstack(&replaced, NULL) != 0)
        return errno;
    unmap_stack();
    return 0;
}
