/* The speed of the safe copies, as a ratio to memmove on the same buffers in the same run. Thread
 * CPU time and the best of several interleaved rounds keep other processes out of the figures. */
#include <crashtest/handlers.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { KIB = 1024, MIB = KIB * KIB, PAGE = 4 * KIB, ROUNDS = 15, BYTES_PER_ROUND = 32 * MIB };

static const size_t sizes[] = {4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB,
                               MIB,     4 * MIB,  16 * MIB, 128 * MIB};

/* 0 stands for memmove, and 1 for ct_safe_copy. */
static const size_t elements[] = {0, 1, 2, 4, 8};

typedef struct {
    const char *name;
    size_t to;
    size_t from;
    bool overlaps;
} layout;

static const layout layouts[] = {
    {"aligned", 0, 0, false},          {"to+8 from+16", 8, 16, false},
    {"to+1 from+3", 1, 3, false},      {"overlap, to<from", 0, 72, true},
    {"overlap, to>from", 72, 0, true},
};

static double cpu_seconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double seconds_per_call(char *to, const char *from, size_t bytes, size_t element) {
    static void *(*volatile const libc_memmove)(void *, const void *, size_t) = memmove;
    size_t calls = bytes < BYTES_PER_ROUND ? BYTES_PER_ROUND / bytes : 1;
    ct_copied copied;
    int error = 0;
    double start = cpu_seconds();
    for (size_t i = 0; i < calls; i++) {
        if (element == 0)
            libc_memmove(to, from, bytes);
        else if (element == 1)
            error |= ct_safe_copy(to, from, bytes, &copied);
        else
            error |= ct_safe_copy_swap(to, from, bytes, element, &copied);
    }
    if (error)
        abort();
    return (cpu_seconds() - start) / (double)calls;
}

static void print_row(const char *name, char *to, const char *from, size_t bytes) {
    double best[COUNT(elements)];
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < COUNT(elements); i++) {
            double seconds = seconds_per_call(to, from, bytes, elements[i]);
            best[i] = round == 0 || seconds < best[i] ? seconds : best[i];
        }
    }
    printf("%-17s %7zu %13.1f", name, bytes / KIB, (double)bytes / best[0] / 1e9);
    for (size_t i = 1; i < COUNT(elements); i++)
        printf(" %6.2f", best[0] / best[i]);
    printf("\n");
}

int main(void) {
    const size_t half = sizes[COUNT(sizes) - 1] + PAGE;
    char *memory = ct_safe_install() == 0 ? aligned_alloc(PAGE, 2 * half) : NULL;
    if (!memory) {
        fprintf(stderr, "cannot install the handler or allocate the buffers\n");
        return 1;
    }
    memset(memory, 1, 2 * half);
    printf("layout                KiB  memmove GB/s   copy  swap2  swap4  swap8\n");
    for (const layout *each = layouts; each < layouts + COUNT(layouts); each++)
        for (size_t i = 0; i < COUNT(sizes); i++)
            print_row(each->name, memory + each->to + (each->overlaps ? 0 : half),
                      memory + each->from, sizes[i]);
    free(memory);
    return 0;
}
