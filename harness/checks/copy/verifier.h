/* In the child of a copy case: calls the routines under test, and checks what they wrote. The first
 * wrong result ends the child. */
#ifndef CT_CHECKS_COPY_VERIFIER_H
#define CT_CHECKS_COPY_VERIFIER_H

#include "observation/copy_log.h"
#include "run/case.h"

enum { CT_LARGEST_ELEMENT = 8, CT_POSITION_OF_ZERO = 128 };

typedef struct {
    ct_copy_log *log;
    int timeout_ms;
    bool is_own; /* so the routines are the handlers library's, and the next two are NULL */
    void (*copy)(void *to, const void *from, size_t bytes);
    void (*swap)(void *to, const void *from, size_t bytes, size_t element);
} ct_verifier;

typedef struct {
    const char *kind;
    uint8_t *bytes;
    size_t size;
    size_t padding;    /* checked bytes on each side */
    uint8_t *original; /* what `bytes` holds between calls; both are padded */
    uint8_t *expected;
} ct_copy_buffer;

/* Loads the routines that the settings name, or ends the child with the loader's message. */
ct_verifier ct_verifier_open(const ct_settings *settings, ct_copy_log *log);

/* Whether there is a routine for elements of this size. */
bool ct_verifier_takes(const ct_verifier *verifier, size_t element);

/* Logs the call, for one that the caller makes itself. */
void ct_verifier_announce(const ct_verifier *verifier, const ct_copy_call *call);

/* Logs the call and makes it. */
void ct_verifier_call(const ct_verifier *verifier, const ct_copy_call *call);

/* Ends the child in this state. */
_Noreturn void ct_verifier_stop(const ct_verifier *verifier, ct_copy_state state,
                                const char *format, ...) CT_PRINTF(3);

/* Ends the child as unable, because `what` has failed with errno. */
_Noreturn void ct_verifier_give_up(const ct_verifier *verifier, const char *what);

/* Reserves whole pages that allow no access, with one more on each side. They are never freed. */
uint8_t *ct_verifier_reserve(const ct_verifier *verifier, size_t size);

/* Makes some of those pages private memory. */
void ct_verifier_allow(const ct_verifier *verifier, uint8_t *pages, size_t size);

/* Requires `size` bytes at `seen`, in or beside the latest destination, to equal `expected`. */
void ct_verifier_compare(const ct_verifier *verifier, const uint8_t *seen, const uint8_t *expected,
                         size_t size);

/* The data for a position. Any 256 that are aligned hold every value once. */
uint8_t ct_copy_pattern(size_t position);

/* The oracle: what a call must write, given a source that does not overlap `to`. */
void ct_copy_by_bytes(uint8_t *to, const uint8_t *from, size_t bytes, size_t element);

/* Fills `memory`, which has room for the padding too, with the data from `first_position` on. The
 * buffer lasts as long as the child. */
ct_copy_buffer ct_verifier_buffer(const ct_verifier *verifier, const char *kind, uint8_t *memory,
                                  size_t size, size_t padding, size_t first_position);

/* Makes one call, checks every byte of both buffers, and restores them. They may be the same. */
void ct_verifier_try(const ct_verifier *verifier, const ct_copy_buffer *to, size_t to_offset,
                     const ct_copy_buffer *from, size_t from_offset, size_t bytes, size_t element);

/* The cases. Each returns if all was right. */
typedef void ct_copy_sweep(const ct_verifier *verifier);
ct_copy_sweep ct_copy_small, ct_copy_guard, ct_copy_overlap, ct_copy_large, ct_copy_truncated;

#endif
