#include "observe/recorder/altstack.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096 };

static void *map(int file, int protection, int sharing) {
    void *start = mmap(NULL, CT_LENT_STACK_SIZE, protection, sharing, file, 0);
    return start == MAP_FAILED ? NULL : start;
}

void ct_lent_stack_open(ct_lent_stack *stack) {
    /* Going past this limit would send the host SIGXFSZ. */
    struct rlimit file_size = {0};
    getrlimit(RLIMIT_FSIZE, &file_size);
    int file = file_size.rlim_cur < CT_LENT_STACK_SIZE ? -1 : memfd_create("stack", MFD_CLOEXEC);
    if (file < 0)
        return;
    if (ftruncate(file, CT_LENT_STACK_SIZE) == 0)
        stack->witness = map(file, PROT_READ, MAP_SHARED);
    if (stack->witness)
        stack->start = map(file, PROT_READ | PROT_WRITE, MAP_PRIVATE);
    close(file);
}

void ct_lent_stack_close(ct_lent_stack *stack) {
    if (stack->start)
        munmap(stack->start, CT_LENT_STACK_SIZE);
    if (stack->witness)
        munmap(stack->witness, CT_LENT_STACK_SIZE);
}

bool ct_lent_stack_was_used(const ct_lent_stack *stack) {
    unsigned char pages[CT_LENT_STACK_SIZE / SMALLEST_PAGE] = {0};
    if (!stack->start || mincore(stack->witness, CT_LENT_STACK_SIZE, pages) != 0)
        return false;
    for (size_t i = 0; i < sizeof pages; i++)
        if (pages[i] & 1)
            return true;
    return false;
}
