/* Routines for --copy and --copy-swap: right ones, and many that are wrong in one way each. */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define COPY(name) EXPORTED void name(uint8_t *to, const uint8_t *from, size_t bytes)
#define SWAP(name)                                                                                 \
    EXPORTED void name(uint8_t *to, const uint8_t *from, size_t bytes, size_t element)

static void peek(const volatile uint8_t *byte) {
    (void)*byte;
}

static void write_and_restore(volatile uint8_t *byte) {
    uint8_t before = *byte;
    *byte = (uint8_t)~before;
    *byte = before;
}

static void reverse_each(uint8_t *data, size_t bytes, size_t element) {
    for (uint8_t *at = data; at < data + bytes; at += element) {
        uint64_t word = 0;
        if (element == 2) {
            memcpy(&word, at, 2);
            memcpy(at, &(uint16_t){__builtin_bswap16((uint16_t)word)}, 2);
        } else if (element == 4) {
            memcpy(&word, at, 4);
            memcpy(at, &(uint32_t){__builtin_bswap32((uint32_t)word)}, 4);
        } else {
            memcpy(&word, at, 8);
            memcpy(at, &(uint64_t){__builtin_bswap64(word)}, 8);
        }
    }
}

/* It is right, and reads back what it has written. */
SWAP(swap) {
    memmove(to, from, bytes);
    reverse_each(to, bytes, element);
}

/* It is right, but its calls together take 2.5 seconds or more. */
COPY(dawdles) {
    static int calls;
    if (calls++ < 250)
        usleep(10000);
    memmove(to, from, bytes);
}

COPY(reads_past_end) {
    if (bytes)
        peek(from + bytes);
    memmove(to, from, bytes);
}

COPY(reads_before_start) {
    if (bytes)
        peek(from - 1);
    memmove(to, from, bytes);
}

static sigjmp_buf way_back;

static void jump_back(int signo) {
    (void)signo;
    siglongjmp(way_back, 1);
}

COPY(hides_its_fault) {
    (void)signal(SIGSEGV, jump_back);
    if (bytes == 9 && sigsetjmp(way_back, 1) == 0)
        peek(from + 9);
    memmove(to, from, bytes);
}

COPY(writes_past_end) {
    memmove(to, from, bytes);
    if (bytes == 5)
        to[5] = 0;
}

COPY(writes_before_start) {
    memmove(to, from, bytes);
    if (bytes == 5)
        to[-1] = from[-1];
}

COPY(restores_past_end) {
    memmove(to, from, bytes);
    if (bytes)
        write_and_restore(to + bytes);
}

COPY(restores_before_start) {
    memmove(to, from, bytes);
    if (bytes)
        write_and_restore(to - 1);
}

COPY(restores_source) {
    if (bytes)
        write_and_restore((uint8_t *)from);
    memmove(to, from, bytes);
}

COPY(clears_source) {
    memmove(to, from, bytes);
    if (bytes)
        *(uint8_t *)from = 0;
}

COPY(drops_last_byte) {
    memmove(to, from, bytes == 31 ? 30 : bytes);
}

COPY(stops_at_zero) {
    const uint8_t *zero = memchr(from, 0, bytes);
    memmove(to, from, zero ? (size_t)(zero - from) + 1 : bytes);
}

COPY(only_upwards) {
    for (size_t i = 0; i < bytes; i++)
        ((volatile uint8_t *)to)[i] = from[i];
}

COPY(only_downwards) {
    while (bytes--)
        ((volatile uint8_t *)to)[bytes] = from[bytes];
}

COPY(long_ones_only_upwards) {
    if (bytes > 4096)
        only_upwards(to, from, bytes);
    else
        memmove(to, from, bytes);
}

COPY(size_in_int) {
    int size = (int)bytes;
    if (size > 0)
        memmove(to, from, (size_t)size);
}

COPY(size_sign_extended) {
    for (size_t done = 0; done < (size_t)(int)bytes; done += 4096)
        memmove(to + done, from + done, 4096);
}

COPY(size_in_unsigned) {
    memmove(to, from, (unsigned)bytes);
}

COPY(size_in_int_downwards) {
    if (to > from && to < from + bytes)
        size_in_int(to, from, bytes);
    else
        memmove(to, from, bytes);
}

COPY(skips_the_middle) {
    size_t half = bytes / 2;
    memmove(to, from, half);
    memmove(to + half + 1, from + half + 1, bytes - half - 1);
}

COPY(hangs) {
    for (volatile size_t size = bytes; size == 7 || size > INT32_MAX;)
        continue;
    memmove(to, from, bytes);
}

COPY(crashes) {
    if (bytes == 7)
        abort();
    memmove(to, from, bytes);
}

COPY(exits) {
    if (bytes == 7)
        _exit(0);
    memmove(to, from, bytes);
}

SWAP(swaps_nothing) {
    (void)element;
    memmove(to, from, bytes);
}

SWAP(swaps_halves_of_eight) {
    swap(to, from, bytes, element == 8 ? 4 : element);
}

SWAP(swaps_bytewise) {
    for (size_t i = 0; i < bytes; i++)
        ((volatile uint8_t *)to)[i] = from[i ^ (element - 1)];
}

SWAP(swap_reads_past_end) {
    if (bytes && element == 4)
        peek(from + bytes);
    swap(to, from, bytes, element);
}

SWAP(swap_size_in_int) {
    if ((int)bytes > 0)
        swap(to, from, bytes, element);
}
