#include "checks/copy/verifier.h"

#include "crashers/crasher.h"
#include "observe/child/child.h"
#include "run/subject.h"

#include <crashtest/handlers.h>

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

ct_verifier ct_verifier_open(const ct_settings *settings, ct_copy_log *log) {
    ct_verifier verifier = {
        .log = log, .timeout_ms = settings->timeout_ms, .is_own = !ct_names_copy_routine(settings)};
    if (settings->copy.library)
        verifier.copy = (__typeof__(verifier.copy))ct_subject_load(&settings->copy);
    if (settings->copy_swap.library)
        verifier.swap = (__typeof__(verifier.swap))ct_subject_load(&settings->copy_swap);
    return verifier;
}

bool ct_verifier_takes(const ct_verifier *verifier, size_t element) {
    return verifier->is_own || (element == 1 ? verifier->copy != NULL : verifier->swap != NULL);
}

void ct_verifier_stop(const ct_verifier *verifier, ct_copy_state state, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(verifier->log->remark, sizeof verifier->log->remark, format, arguments);
    va_end(arguments);
    verifier->log->state = state;
    ct_child_return();
}

void ct_verifier_give_up(const ct_verifier *verifier, const char *what) {
    int error = errno;
    char obstacle[80];
    (void)snprintf(obstacle, sizeof obstacle, "cannot %s", what);
    if (error != ENOMEM || !verifier->log->may_lack_memory)
        ct_note_obstacle(obstacle, error);
    ct_verifier_stop(verifier, CT_COPY_UNABLE, "%s: %s", obstacle, strerror(error));
}

void ct_verifier_announce(const ct_verifier *verifier, const ct_copy_call *call) {
    verifier->log->latest = *call;
    verifier->log->calls++;
    verifier->log->steps++;
}

/* No handler is installed for these, so that one cannot hide a stray access. */
static void call_own(const ct_verifier *verifier, const ct_copy_call *call) {
    uint8_t *to = call->to.address;
    const uint8_t *from = call->from.address;
    ct_copied copied = {SIZE_MAX, SIZE_MAX};
    int error = call->element == 1
                    ? ct_safe_copy(to, from, call->bytes, &copied)
                    : ct_safe_copy_swap(to, from, call->bytes, call->element, &copied);
    if (error || copied.offset != 0 || copied.size != call->bytes)
        ct_verifier_stop(verifier, CT_COPY_WRONG, "it returned %d, and %zu bytes from offset %zu",
                         error, copied.size, copied.offset);
}

/* UBSan would object to the type of a routine that returns a value. */
CT_NO_SANITIZE void ct_verifier_call(const ct_verifier *verifier, const ct_copy_call *call) {
    ct_verifier_announce(verifier, call);
    if (verifier->is_own)
        call_own(verifier, call);
    else if (call->element == 1)
        verifier->copy(call->to.address, call->from.address, call->bytes);
    else
        verifier->swap(call->to.address, call->from.address, call->bytes, call->element);
}

uint8_t *ct_verifier_reserve(const ct_verifier *verifier, size_t size) {
    size_t page = (size_t)getpagesize();
    uint8_t *pages = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        ct_verifier_give_up(verifier, "reserve memory");
    return pages + page;
}

void ct_verifier_allow(const ct_verifier *verifier, uint8_t *pages, size_t size) {
    if (mprotect(pages, size, PROT_READ | PROT_WRITE) != 0)
        ct_verifier_give_up(verifier, "get memory");
}

/* Not memcmp, which a sanitizer would shadow: under TSan that is several times the memory. */
CT_NO_SANITIZE static size_t first_difference(const uint8_t *one, const uint8_t *other,
                                              size_t size) {
    typedef uint64_t block __attribute__((vector_size(16), aligned(1), may_alias));
    size_t at = 0;
    for (; size - at >= 2 * sizeof(block); at += 2 * sizeof(block)) {
        const block *left = (const block *)(one + at);
        const block *right = (const block *)(other + at);
        block changes = (left[0] ^ right[0]) | (left[1] ^ right[1]);
        if (changes[0] | changes[1])
            break;
    }
    while (at < size && one[at] == other[at])
        at++;
    return at;
}

void ct_verifier_compare(const ct_verifier *verifier, const uint8_t *seen, const uint8_t *expected,
                         size_t size) {
    size_t at = first_difference(seen, expected, size);
    if (at == size)
        return;
    const ct_copy_call *call = &verifier->log->latest;
    ptrdiff_t index = seen + at - call->to.address;
    const char *place = index < 0                      ? ", in the padding before it,"
                        : (size_t)index >= call->bytes ? ", in the padding after it,"
                                                       : "";
    ct_verifier_stop(verifier, CT_COPY_WRONG,
                     "byte %td of the destination%s is 0x%02x, but should be 0x%02x", index, place,
                     seen[at], expected[at]);
}

static void require_unchanged(const ct_verifier *verifier, const ct_copy_buffer *source) {
    const uint8_t *seen = source->bytes - source->padding;
    const uint8_t *original = source->original - source->padding;
    size_t size = source->size + 2 * source->padding;
    size_t at = first_difference(seen, original, size);
    if (at < size)
        ct_verifier_stop(verifier, CT_COPY_WRONG,
                         "byte %td of the source was changed from 0x%02x to 0x%02x",
                         seen + at - verifier->log->latest.from.address, original[at], seen[at]);
}

uint8_t ct_copy_pattern(size_t position) {
    return (uint8_t)((position - CT_POSITION_OF_ZERO) * 167 + (position >> 8) * 59 +
                     (position >> 16) * 101);
}

CT_NO_SANITIZE void ct_copy_by_bytes(uint8_t *to, const uint8_t *from, size_t bytes,
                                     size_t element) {
    for (size_t i = 0; i < bytes; i++)
        to[i] = from[i ^ (element - 1)];
}

ct_copy_buffer ct_verifier_buffer(const ct_verifier *verifier, const char *kind, uint8_t *memory,
                                  size_t size, size_t padding, size_t first_position) {
    /* These are mapped apart, out of the reach of a routine that overruns the heap. */
    size_t whole = size + 2 * padding;
    uint8_t *original = ct_verifier_reserve(verifier, 2 * whole);
    ct_verifier_allow(verifier, original, 2 * whole);
    uint8_t *expected = original + whole;
    for (size_t i = 0; i < whole; i++)
        memory[i] = original[i] = expected[i] = ct_copy_pattern(first_position + i);
    return (ct_copy_buffer){kind,    memory + padding,   size,
                            padding, original + padding, expected + padding};
}

void ct_verifier_try(const ct_verifier *verifier, const ct_copy_buffer *to, size_t to_offset,
                     const ct_copy_buffer *from, size_t from_offset, size_t bytes, size_t element) {
    const ct_copy_call call = {{to->kind, to_offset, to->bytes + to_offset},
                               {from->kind, from_offset, from->bytes + from_offset},
                               bytes,
                               element,
                               to == from};
    ct_copy_by_bytes(to->expected + to_offset, from->original + from_offset, bytes, element);
    ct_verifier_call(verifier, &call);
    ct_verifier_compare(verifier, to->bytes - to->padding, to->expected - to->padding,
                        to->size + 2 * to->padding);
    if (from != to)
        require_unchanged(verifier, from);
    memcpy(to->bytes + to_offset, to->original + to_offset, bytes);
    memcpy(to->expected + to_offset, to->original + to_offset, bytes);
}
