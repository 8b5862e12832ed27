/* The length of DIV and IDIV: prefixes, F6 or F7, ModRM, then perhaps SIB and a displacement.
 * It is pure, and so async-signal-safe. */
#include <crashtest/handlers.h>

enum { LONGEST_INSTRUCTION = 15 };
enum { OPCODE_BYTE_OPERAND = 0xf6, OPCODE_WIDE_OPERAND = 0xf7 };
enum { REG_DIV = 6, REG_IDIV = 7 };
enum { MOD_NO_DISPLACEMENT, MOD_DISPLACEMENT_8, MOD_DISPLACEMENT_32, MOD_REGISTER };
enum { RM_SIB = 4, BASE_NONE = 5 };

/* LOCK is left out, because it makes a divide an invalid instruction. */
static bool is_prefix(uint8_t byte) {
    switch (byte) {
    case 0x26: /* es */
    case 0x2e: /* cs */
    case 0x36: /* ss */
    case 0x3e: /* ds */
    case 0x64: /* fs */
    case 0x65: /* gs */
    case 0x66: /* operand size */
    case 0x67: /* address size: 32-bit addresses are encoded as 64-bit ones are */
    case 0xf2: /* repne */
    case 0xf3: /* rep */
        return true;
    default:
        /* REX. One that is not the last prefix has no effect, but is still valid. */
        return (byte & 0xf0) == 0x40;
    }
}

/* `base` is the low three bits of the SIB if there is one, or else of the ModRM. */
static size_t displacement_length(unsigned mod, unsigned base) {
    if (mod == MOD_DISPLACEMENT_8)
        return 1;
    if (mod == MOD_DISPLACEMENT_32 || (mod == MOD_NO_DISPLACEMENT && base == BASE_NONE))
        return 4;
    return 0;
}

/* Counts from the ModRM byte on. The result exceeds `available` if the operand is cut short. */
static size_t operand_length(const uint8_t *modrm, size_t available) {
    unsigned mod = modrm[0] >> 6;
    unsigned rm = modrm[0] & 7U;
    if (mod == MOD_REGISTER || rm != RM_SIB)
        return 1 + displacement_length(mod, rm);
    if (available < 2)
        return 2;
    return 2 + displacement_length(mod, modrm[1] & 7U);
}

static bool is_divide(const uint8_t *opcode) {
    if (opcode[0] != OPCODE_BYTE_OPERAND && opcode[0] != OPCODE_WIDE_OPERAND)
        return false;
    unsigned reg = (opcode[1] >> 3) & 7U;
    return reg == REG_DIV || reg == REG_IDIV;
}

size_t ct_div_length(const uint8_t *code, size_t available) {
    size_t limit = available < LONGEST_INSTRUCTION ? available : LONGEST_INSTRUCTION;
    size_t opcode = 0;
    while (opcode < limit && is_prefix(code[opcode]))
        opcode++;
    size_t modrm = opcode + 1;
    if (modrm >= limit || !is_divide(code + opcode))
        return 0;
    size_t length = modrm + operand_length(code + modrm, limit - modrm);
    return length <= limit ? length : 0;
}
