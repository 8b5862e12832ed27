/* Classes of AArch64 instructions, by the bits of their one word. */
#ifndef CT_ARCH_AARCH64_WORDS_H
#define CT_ARCH_AARCH64_WORDS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define CT_SVC 0xd4000001U
#define CT_RET 0xd65f03c0U

enum { CT_WORD = 4, CT_X_FRAME = 29, CT_X_LINK = 30, CT_X_STACK = 31 };

static inline uint32_t ct_word_at(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline unsigned ct_bits(uint32_t word, unsigned lowest, unsigned count) {
    return (word >> lowest) & ((1U << count) - 1);
}

static inline bool ct_is_udf(uint32_t word) {
    return word >> 16 == 0;
}

/* udf, brk or hlt. */
static inline bool ct_is_trap(uint32_t word) {
    return ct_is_udf(word) || (word & 0xffe0001f) == 0xd4200000 ||
           (word & 0xffe0001f) == 0xd4400000;
}

/* nop, yield, bti, and the signing of return addresses. */
static inline bool ct_is_hint(uint32_t word) {
    return (word & 0xfffff01f) == 0xd503201f;
}

/* With an immediate, between registers, or on floats and vectors. */
static inline bool ct_is_arithmetic(uint32_t word) {
    return (word & 0x1c000000) == 0x10000000 || (word & 0x0a000000) == 0x0a000000;
}

static inline bool ct_is_load_or_store(uint32_t word) {
    return (word & 0x0a000000) == 0x08000000;
}

/* b, bl, br, blr and ret, with or without authentication. */
static inline bool ct_is_jump(uint32_t word) {
    return (word & 0x7c000000) == 0x14000000 || (word & 0xfe000000) == 0xd6000000;
}

/* The distance that b.cond, cbz, cbnz, tbz or tbnz may go; or 0 for any other instruction. */
static inline int32_t ct_conditional_distance(uint32_t word) {
    if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000)
        return ((int32_t)(word << 8) >> 13) * CT_WORD;
    return (word & 0x7e000000) == 0x36000000 ? ((int32_t)(word << 13) >> 18) * CT_WORD : 0;
}

/* ldxr, stxr and their kin. casp has the same bits but for a smaller size. */
static inline bool ct_is_exclusive(uint32_t word) {
    return (word & 0x3f800000) == 0x08000000 && (!ct_bits(word, 21, 1) || ct_bits(word, 31, 1));
}

#endif
