/* copy/large: sizes that do not fit in 32 bits, signed or unsigned.
 *
 * Only one destination needs real memory. The source is one tile mapped again and again, and so is
 * the middle of the larger destination, which is written but not checked. */
#include "base/clock.h"
#include "checks/copy/verifier.h"
#include "inspect/free_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define PAST_INT (2 * GIB + 8)
#define PAST_UNSIGNED (4 * GIB + 8)
#define TOUCHED_AT_A_TIME (64 * MIB)
/* For the page tables, the tiles and whoever else runs. */
#define SPARE_MEMORY (256 * MIB)

/* A prime number of pages, so that an offset which wraps at a power of two finds other data. */
enum { TILE_PAGES = 1021, OVERLAP_DISTANCE = 64 };

typedef struct {
    const ct_verifier *verifier;
    size_t page;
    size_t tile;
    const uint8_t *source_end; /* against a guard page */
    uint8_t *whole;            /* PAST_INT bytes, all real, between zeroes */
    uint8_t *hollow;           /* PAST_UNSIGNED bytes, real for a tile at each end */
    uint8_t *expected;         /* the first tile of a result, which then repeats */
    const uint8_t *zeroes;     /* a page */
} layout;

static size_t smaller(size_t one, size_t other) {
    return one < other ? one : other;
}

static void require_memory(const ct_verifier *verifier, size_t still_to_touch) {
    size_t available = ct_free_memory("");
    if (available < still_to_touch + SPARE_MEMORY)
        ct_verifier_stop(verifier, CT_COPY_UNABLE,
                         "memory is short: %zu MiB more are needed, and %zu MiB are available",
                         (still_to_touch + SPARE_MEMORY) / MIB, available / MIB);
}

/* It looks again at each step, since other jobs may be taking the same memory. */
CT_NO_SANITIZE static uint8_t *map_whole(const layout *self) {
    size_t size = 2 * GIB + 2 * self->page;
    uint8_t *pages = ct_verifier_reserve(self->verifier, size);
    ct_verifier_allow(self->verifier, pages, size);
    madvise(pages, size, MADV_HUGEPAGE);
    for (size_t at = 0; at < size; at += self->page) {
        if (at % TOUCHED_AT_A_TIME == 0)
            require_memory(self->verifier, size - at);
        *(volatile uint8_t *)(pages + at) = 0;
        self->verifier->log->steps++;
    }
    return pages + self->page;
}

/* Covers `size` bytes with views of one new tile, which starts with `contents`. */
static void map_tiles(const layout *self, uint8_t *pages, size_t size, int protection,
                      const uint8_t *contents) {
    int file = memfd_create("crashtest-tile", MFD_CLOEXEC);
    if (file < 0 || write(file, contents, self->tile) != (ssize_t)self->tile)
        ct_verifier_give_up(self->verifier, "create a file in memory");
    for (size_t at = 0; at < size; at += self->tile) {
        if (mmap(pages + at, smaller(self->tile, size - at), protection,
                 MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, 0) == MAP_FAILED)
            ct_verifier_give_up(self->verifier, "map a file in memory");
        self->verifier->log->steps++;
    }
    close(file);
}

static const uint8_t *map_source(const layout *self) {
    size_t size = 4 * GIB + self->page;
    uint8_t *pages = ct_verifier_reserve(self->verifier, size);
    for (size_t i = 0; i < self->tile; i++)
        self->expected[i] = ct_copy_pattern(i);
    map_tiles(self, pages, size, PROT_READ, self->expected);
    return pages + size;
}

static uint8_t *map_hollow(const layout *self) {
    size_t size = 4 * GIB + 2 * self->page;
    size_t end = self->page + self->tile;
    uint8_t *pages = ct_verifier_reserve(self->verifier, size);
    ct_verifier_allow(self->verifier, pages, end);
    ct_verifier_allow(self->verifier, pages + size - end, end);
    map_tiles(self, pages + end, size - 2 * end, PROT_READ | PROT_WRITE, self->expected);
    return pages + self->page;
}

static layout lay_out(const ct_verifier *verifier) {
    verifier->log->may_lack_memory = true;
    require_memory(verifier, 2 * GIB);
    layout self = {.verifier = verifier, .page = (size_t)getpagesize()};
    self.tile = TILE_PAGES * self.page;
    self.expected = ct_verifier_reserve(verifier, self.tile + self.page);
    ct_verifier_allow(verifier, self.expected, self.tile + self.page);
    self.zeroes = self.expected + self.tile;
    self.source_end = map_source(&self);
    self.hollow = map_hollow(&self);
    self.whole = map_whole(&self);
    return self;
}

/* The timeout is for each GiB, and counts processor time, so that load cannot use it up. */
static void call_patiently(const layout *self, const ct_copy_call *call) {
    struct timespec used = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    int64_t allowed = (int64_t)(call->bytes / GIB) * self->verifier->timeout_ms * CT_MILLISECOND;
    self->verifier->log->cpu_limit = used.tv_sec * CT_SECOND + used.tv_nsec + allowed;
    ct_verifier_call(self->verifier, call);
}

/* Checks the bytes of the destination from `start` up to `end`. */
static void check_range(const layout *self, const uint8_t *to, size_t start, size_t end) {
    while (start < end) {
        size_t phase = start % self->tile;
        size_t size = smaller(self->tile - phase, end - start);
        ct_verifier_compare(self->verifier, to + start, self->expected + phase, size);
        self->verifier->log->steps++;
        start += size;
    }
}

/* Copies from the source, and checks `checked` bytes at each end and the padding. */
static void try_apart(const layout *self, uint8_t *to, size_t bytes, size_t checked,
                      size_t element) {
    uint8_t *from = (uint8_t *)self->source_end - bytes;
    ct_copy_by_bytes(self->expected, from, self->tile, element);
    call_patiently(self,
                   &(ct_copy_call){{"mapped", 0, to}, {"mapped", 0, from}, bytes, element, false});
    ct_verifier_compare(self->verifier, to - self->page, self->zeroes, self->page);
    check_range(self, to, 0, checked);
    check_range(self, to, bytes - checked, bytes);
    ct_verifier_compare(self->verifier, to + bytes, self->zeroes, self->page - bytes % self->page);
}

/* Moves the last result up, which takes a routine's other loop. A second swap undoes the first. */
static void try_overlapping(const layout *self, size_t element) {
    uint8_t *to = self->whole + OVERLAP_DISTANCE;
    ct_copy_by_bytes(self->expected, self->source_end - PAST_INT, self->tile, 1);
    call_patiently(
        self,
        &(ct_copy_call){
            {"mapped", OVERLAP_DISTANCE, to}, {"mapped", 0, self->whole}, PAST_INT, element, true});
    check_range(self, to, 0, PAST_INT);
    ct_verifier_compare(self->verifier, to + PAST_INT, self->zeroes, self->page / 2);
    memset(self->whole + PAST_INT, 0, OVERLAP_DISTANCE);
}

/* Nothing is cleared between rounds: what one leaves differs from what the next must write. */
void ct_copy_large(const ct_verifier *verifier) {
    const layout self = lay_out(verifier);
    /* The library's own swaps are one loop, whatever the element. */
    size_t largest = verifier->is_own ? 2 : CT_LARGEST_ELEMENT;
    for (size_t element = 1; element <= largest; element *= 2) {
        if (!ct_verifier_takes(verifier, element))
            continue;
        try_apart(&self, self.whole, PAST_INT, PAST_INT / 2, element);
        try_overlapping(&self, element);
        try_apart(&self, self.hollow, PAST_UNSIGNED, self.tile, element);
    }
}
