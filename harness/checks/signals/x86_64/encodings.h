/* The encodings of DIV and IDIV that the sweep executes. */
#ifndef CT_CHECKS_SIGNALS_X86_64_ENCODINGS_H
#define CT_CHECKS_SIGNALS_X86_64_ENCODINGS_H

#include "checks/signals/encodings.h"

enum { CT_RAX, CT_RCX, CT_RDX, CT_RBX, CT_RSP, CT_RBP, CT_NO_REGISTER = -1 };
enum { CT_DIVIDE_BYTE = 0xf6, CT_DIVIDE_WIDE = 0xf7, CT_DIV = 6, CT_IDIV = 7 };
enum { CT_PREFIX_FS = 0x64, CT_PREFIX_GS = 0x65 };

struct ct_encoding {
    uint8_t bytes[CT_INSTRUCTION_MAX]; /* the displacement, if any, is last */
    uint8_t size;
    uint8_t prefix_count;
    uint8_t displacement_size;
    uint8_t mod, reg, rm;
    bool has_sib;
    bool is_rip_relative;
    int base; /* with mod 3, the register that holds the divisor */
    int index;
    unsigned scale;
};

typedef CT_ARRAY(ct_encoding) ct_encodings;

/* `prefixes` is a string of bytes. `sib` is used if `modrm` calls for one. The size is 0 if the
 * instruction would be too long. */
ct_encoding ct_encoding_make(const char *prefixes, uint8_t opcode, uint8_t modrm, uint8_t sib);

bool ct_encoding_has_prefix(const ct_encoding *encoding, uint8_t prefix);

/* Adds them all. The first `*common` are those that compilers emit most: a subject that resumes
 * any divide resumes one of these. Returns false when memory runs out. */
bool ct_encodings_add_all(ct_encodings *encodings, size_t *common);

#endif
