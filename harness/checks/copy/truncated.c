/* copy/truncated: the handlers library's routines on a mapped file that has lost its end. */
#include "checks/copy/verifier.h"

#include <crashtest/handlers.h>

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LENGTH = 1024 };

/* Two mapped pages, of which the file keeps one. */
static ct_copy_buffer map_and_truncate(const ct_verifier *verifier, size_t page) {
    int file = memfd_create("crashtest-truncated", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, (off_t)(2 * page)) != 0)
        ct_verifier_give_up(verifier, "create a file in memory");
    uint8_t *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (pages == MAP_FAILED)
        ct_verifier_give_up(verifier, "map a file in memory");
    memset(pages, 1, 2 * page);
    if (ftruncate(file, (off_t)page) != 0)
        ct_verifier_give_up(verifier, "truncate a file in memory");
    close(file);
    return ct_verifier_buffer(verifier, "truncated", pages, page, 0, 0);
}

/* `left` is how many bytes of the copy the file still has. */
static void try_cut_short(const ct_verifier *verifier, const ct_copy_buffer *to, size_t to_offset,
                          const ct_copy_buffer *from, size_t from_offset, size_t left,
                          size_t element) {
    uint8_t *target = to->bytes + to_offset;
    uint8_t *source = from->bytes + from_offset;
    ct_verifier_announce(verifier, &(ct_copy_call){{to->kind, to_offset, target},
                                                   {from->kind, from_offset, source},
                                                   LENGTH,
                                                   element,
                                                   to == from});
    ct_copied copied = {SIZE_MAX, SIZE_MAX};
    int error = element == 1 ? ct_safe_copy(target, source, LENGTH, &copied)
                             : ct_safe_copy_swap(target, source, LENGTH, element, &copied);
    size_t size = left - left % element;
    if (error != EFAULT || copied.offset != 0 || copied.size != size)
        ct_verifier_stop(verifier, CT_COPY_WRONG,
                         "expected EFAULT and the first %zu bytes, but it returned %d, and %zu "
                         "bytes from offset %zu",
                         size, error, copied.size, copied.offset);
    ct_copy_by_bytes(to->expected + to_offset, from->original + from_offset, size, element);
    ct_verifier_compare(verifier, to->bytes, to->expected, to->size);
    memcpy(to->bytes, to->original, to->size);
    memcpy(to->expected, to->original, to->size);
}

static void try_fetch(const ct_verifier *verifier, const ct_copy_buffer *file, size_t offset) {
    const uintptr_t fallback = 0xfa11bac;
    uintptr_t expected = fallback;
    if (offset + sizeof expected <= file->size)
        memcpy(&expected, file->original + offset, sizeof expected);
    uintptr_t word = ct_safe_fetch(file->bytes + offset, fallback);
    if (word != expected)
        ct_verifier_stop(verifier, CT_COPY_WRONG,
                         "ct_safe_fetch at offset %zu of %zu gave %#zx, but should give %#zx",
                         offset, file->size, word, expected);
}

void ct_copy_truncated(const ct_verifier *verifier) {
    static const size_t bytes_left[] = {0, 3, 64, 777};
    const size_t page = (size_t)getpagesize();
    const ct_copy_buffer file = map_and_truncate(verifier, page);
    uint8_t *memory = ct_verifier_reserve(verifier, page);
    ct_verifier_allow(verifier, memory, page);
    const ct_copy_buffer plain = ct_verifier_buffer(verifier, "mapped", memory, page, 0, 77);
    try_fetch(verifier, &file, page - sizeof(uintptr_t));
    try_fetch(verifier, &file, page - 1);
    try_fetch(verifier, &file, page);
    for (size_t element = 1; element <= CT_LARGEST_ELEMENT; element *= 2) {
        for (const size_t *left = bytes_left; left < bytes_left + CT_COUNT(bytes_left); left++) {
            size_t offset = page - *left;
            try_cut_short(verifier, &plain, 5, &file, offset, *left, element);
            try_cut_short(verifier, &file, offset, &plain, 5, *left, element);
            try_cut_short(verifier, &file, offset - 5, &file, offset, *left, element);
        }
    }
}
