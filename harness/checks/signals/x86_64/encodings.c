#include "checks/signals/x86_64/encodings.h"

enum { REX = 0x40, REX_B = 1, REX_X = 2, USES_SIB = 4, NO_BASE = 5, NO_INDEX = 4 };

/* One ModRM and SIB for each way to address the divisor. None uses rax or rdx, which may have to
 * hold a dividend that overflows. */
static const uint8_t classes[][2] = {
    {0xc1, 0},    {0xc4, 0},    {0xc5, 0},    /* ecx, esp, ebp */
    {0x01, 0},    {0x41, 0},    {0x81, 0},    /* [rcx], with disp8, with disp32 */
    {0x05, 0},    {0x45, 0},    {0x85, 0},    /* [rip + disp32], [rbp + disp8], [rbp + disp32] */
    {0x04, 0x71}, {0x44, 0x71}, {0x84, 0x71}, /* [rcx + rsi * 2], with disp8, with disp32 */
    {0x04, 0x24}, {0x44, 0x24},               /* [rsp], with disp8 */
    {0x04, 0x25}, {0x04, 0xb5},               /* [disp32], [rsi * 4 + disp32] */
    {0x44, 0x35}, {0x84, 0x35},               /* [rbp + rsi + disp8], with disp32 */
};

static const char *const legacy_prefixes[] = {"\x66", "\x67", "\xf2", "\xf3", "\x26",
                                              "\x2e", "\x36", "\x3e", "\x64", "\x65"};

/* Processors disagree on a segment prefix that follows fs or gs, so those two come last of them. */
static const char *const stacks[] = {
    "\x66\x41",
    "\x67\x48",
    "\x66\x67",
    "\x64\x48",
    "\x64\x67",
    "\x48\x66", /* a REX byte that is not last is ignored */
    "\x41\x48",
    "\x67\x66\x41",
    "\x65\x67\x66",
    "\xf3\x2e\x4b",
    "\x65\x67\x66\x41",
    "\x2e\xf2\x67\x66",
    "\x3e\xf3\x67\x66\x49",
    "\x66\x66\x66\x66\x66\x66",
    "\x26\x2e\x36\x3e\xf2\x67\x66\x4f",
};

static void read_operand(ct_encoding *encoding, uint8_t rex, uint8_t sib) {
    int base = encoding->has_sib ? sib & 7 : encoding->rm;
    int index = (sib >> 3 & 7) | (rex & REX_X ? 8 : 0);
    bool lacks_base = encoding->mod == 0 && base == NO_BASE;
    encoding->is_rip_relative = lacks_base && !encoding->has_sib;
    encoding->base = lacks_base ? CT_NO_REGISTER : base | (rex & REX_B ? 8 : 0);
    encoding->index = encoding->has_sib && index != NO_INDEX ? index : CT_NO_REGISTER;
    encoding->scale = 1U << (sib >> 6);
    encoding->displacement_size = lacks_base || encoding->mod == 2 ? 4 : encoding->mod == 1;
}

ct_encoding ct_encoding_make(const char *prefixes, uint8_t opcode, uint8_t modrm, uint8_t sib) {
    size_t count = strlen(prefixes);
    ct_encoding encoding = {
        .prefix_count = (uint8_t)count, .mod = modrm >> 6, .reg = modrm >> 3 & 7, .rm = modrm & 7};
    encoding.has_sib = encoding.mod != 3 && encoding.rm == USES_SIB;
    uint8_t last = count ? (uint8_t)prefixes[count - 1] : 0;
    read_operand(&encoding, (last & 0xf0) == REX ? last : 0, sib);
    size_t size = count + 2 + encoding.has_sib + encoding.displacement_size;
    if (size > CT_INSTRUCTION_MAX)
        return encoding;
    encoding.size = (uint8_t)size;
    for (size_t i = 0; i < count; i++)
        encoding.bytes[i] = (uint8_t)prefixes[i];
    encoding.bytes[count] = opcode;
    encoding.bytes[count + 1] = modrm;
    if (encoding.has_sib)
        encoding.bytes[count + 2] = sib;
    return encoding;
}

bool ct_encoding_has_prefix(const ct_encoding *encoding, uint8_t prefix) {
    return memchr(encoding->bytes, prefix, encoding->prefix_count) != NULL;
}

typedef struct {
    ct_encodings *list;
    bool failed;
} builder;

static void add(builder *into, ct_encoding encoding) {
    /* The stack pointer has to stay usable, and the fs base added to it leads nowhere. */
    if (encoding.size == 0 || (ct_encoding_has_prefix(&encoding, CT_PREFIX_FS) &&
                               encoding.mod != 3 && encoding.base == CT_RSP))
        return;
    ct_encoding *slot = CT_PUSH(into->list);
    if (slot)
        *slot = encoding;
    into->failed |= !slot;
}

static void add_classes(builder *into, const char *prefixes, uint8_t opcode, unsigned operation) {
    for (size_t i = 0; i < CT_COUNT(classes); i++)
        add(into, ct_encoding_make(prefixes, opcode, (uint8_t)(classes[i][0] | operation << 3),
                                   classes[i][1]));
}

static void add_prefixed(builder *into, const char *prefixes) {
    add_classes(into, prefixes, CT_DIVIDE_WIDE, CT_IDIV);
    add_classes(into, prefixes, CT_DIVIDE_BYTE, CT_DIV);
}

static bool is_common(uint8_t modrm, uint8_t sib) {
    bool has_sib = modrm < 0xc0 && (modrm & 7) == USES_SIB;
    return has_sib ? sib == 0x24 : modrm >= 0xc0 || (modrm & 7) == NO_BASE || (modrm & 0xc7) == 1;
}

static void add_unprefixed(builder *into, bool common) {
    for (uint8_t opcode = CT_DIVIDE_WIDE; opcode >= CT_DIVIDE_BYTE; opcode--) {
        for (unsigned pair = 0; pair <= UINT16_MAX; pair++) {
            uint8_t modrm = (uint8_t)(pair >> 8);
            uint8_t sib = (uint8_t)pair;
            bool has_sib = modrm < 0xc0 && (modrm & 7) == USES_SIB;
            if ((modrm >> 3 & 7) >= CT_DIV && (has_sib || sib == 0) &&
                is_common(modrm, sib) == common)
                add(into, ct_encoding_make("", opcode, modrm, sib));
        }
    }
}

/* Each class, padded with prefixes to the longest that an instruction may be. */
static void add_longest(builder *into) {
    static const char padding[] = "\x2e\x2e\x2e\x2e\x2e\x2e\x2e\x2e\x2e\x2e\x2e\x2e\x48";
    for (size_t i = 0; i < CT_COUNT(classes); i++) {
        uint8_t modrm = (uint8_t)(classes[i][0] | CT_IDIV << 3);
        size_t bare = ct_encoding_make("", CT_DIVIDE_WIDE, modrm, classes[i][1]).size;
        const char *prefixes = padding + strlen(padding) - (CT_INSTRUCTION_MAX - bare);
        add(into, ct_encoding_make(prefixes, CT_DIVIDE_WIDE, modrm, classes[i][1]));
    }
}

bool ct_encodings_add_all(ct_encodings *encodings, size_t *common) {
    builder into = {encodings, false};
    add_unprefixed(&into, true);
    add_prefixed(&into, "\x48");
    *common = encodings->count;
    add_unprefixed(&into, false);
    for (char rex[2] = {REX, 0}; rex[0] < REX + 16; rex[0]++)
        if (rex[0] != '\x48')
            add_prefixed(&into, rex);
    for (size_t i = 0; i < CT_COUNT(legacy_prefixes); i++)
        add_prefixed(&into, legacy_prefixes[i]);
    for (size_t i = 0; i < CT_COUNT(stacks); i++)
        add_classes(&into, stacks[i], i % 2 ? CT_DIVIDE_WIDE : CT_DIVIDE_BYTE,
                    i % 3 ? CT_DIV : CT_IDIV);
    add_longest(&into);
    return !into.failed;
}

const ct_crasher *ct_encodings_model(int signo) {
    return signo == SIGFPE ? ct_crasher_find("int-div") : NULL;
}

void ct_encodings_take_likeliest(ct_sweep *sweep) {
    static ct_encoding likely[3];
    likely[0] = ct_encoding_make("", CT_DIVIDE_WIDE, 0xf9, 0);     /* idiv ecx */
    likely[1] = ct_encoding_make("\x48", CT_DIVIDE_WIDE, 0xf1, 0); /* div rcx */
    likely[2] = ct_encoding_make("", CT_DIVIDE_WIDE, 0x7d, 0);     /* idiv dword [rbp - 4] */
    sweep->encodings = likely;
    sweep->count = sweep->common = CT_COUNT(likely);
}

const uint8_t *ct_encodings_bytes(const ct_encoding *encodings, size_t index, size_t *size) {
    *size = encodings[index].size;
    return encodings[index].bytes;
}
