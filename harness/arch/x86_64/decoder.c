#include "arch/instruction.h"

#include "base/array.h"
#include "base/lazy.h"

#include <Zydis/Zydis.h>

#define FUNCTIONS(X)                                                                               \
    X(ZydisDecoderInit)                                                                            \
    X(ZydisDecoderDecodeFull)                                                                      \
    X(ZydisFormatterInit)                                                                          \
    X(ZydisFormatterSetProperty)                                                                   \
    X(ZydisFormatterFormatInstruction)
CT_LAZY_LIBRARY(zydis, CT_SONAME_ZYDIS, FUNCTIONS);

/* Recent answers, so that a repeated case does not load the decoder again. */
typedef struct {
    uint8_t bytes[CT_INSTRUCTION_MAX];
    ct_instruction instruction;
} memo;
static memo memos[32];
static size_t memos_made;

static const ct_instruction *recall(const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < CT_COUNT(memos); i++) {
        size_t length = memos[i].instruction.length;
        if (length && length <= size && memcmp(memos[i].bytes, bytes, length) == 0)
            return &memos[i].instruction;
    }
    return NULL;
}

static void remember(const uint8_t *bytes, const ct_instruction *instruction) {
    memo *slot = &memos[memos_made++ % CT_COUNT(memos)];
    memcpy(slot->bytes, bytes, instruction->length);
    slot->instruction = *instruction;
}

static void decode(const uint8_t *bytes, size_t size, ct_instruction *instruction) {
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    zydis.ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(zydis.ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded, operands)))
        return;
    ZydisFormatter style;
    zydis.ZydisFormatterInit(&style, ZYDIS_FORMATTER_STYLE_INTEL);
    zydis.ZydisFormatterSetProperty(&style, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
    zydis.ZydisFormatterSetProperty(&style, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    zydis.ZydisFormatterSetProperty(&style, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                                    ZYDIS_PADDING_DISABLED);
    zydis.ZydisFormatterFormatInstruction(&style, &decoded, operands, decoded.operand_count_visible,
                                          instruction->text, sizeof instruction->text - 1,
                                          ZYDIS_RUNTIME_ADDRESS_NONE, NULL);
    instruction->length = decoded.length;
    ZydisInstructionCategory kind = decoded.meta.category;
    instruction->is_branch = kind == ZYDIS_CATEGORY_UNCOND_BR || kind == ZYDIS_CATEGORY_RET ||
                             kind == ZYDIS_CATEGORY_CALL;
}

bool ct_instruction_decode(const uint8_t *bytes, size_t size, ct_instruction *instruction) {
    const ct_instruction *known = recall(bytes, size);
    *instruction = known ? *known : (ct_instruction){0};
    if (known || size == 0)
        return true;
    if (!ct_instruction_decoder_hold())
        return false;
    decode(bytes, size, instruction);
    ct_instruction_decoder_release();
    remember(bytes, instruction);
    return true;
}

bool ct_instruction_decoder_hold(void) {
    return ct_lazy_open(&zydis_library);
}

void ct_instruction_decoder_release(void) {
    ct_lazy_close(&zydis_library);
}

static bool starts_with_any(const char *text, const char *const *starts) {
    while (*starts && strncmp(text, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts;
}

bool ct_instruction_is_transparent(const ct_instruction *instruction) {
    static const char *const plain[] = {"mov ",  "movzx ", "movsx", "lea ",  "cmp ",     "test ",
                                        "j",     "set",    "nop",   "pause", "endbr",    "xchg ",
                                        "call ", "ret",    "leave", "push ", "pop ",     "and ",
                                        "or ",   "bts ",   "cmov",  "cdqe",  "cmpxchg ", NULL};
    static const char *const counting[] = {"add ", "sub ", "xor ", "shl ", "shr ", "sar ", NULL};
    const char *text = instruction->text;
    text += strncmp(text, "lock ", strlen("lock ")) == 0 ? strlen("lock ") : 0;
    bool writes_memory = text[strcspn(text, "[,")] == '[';
    return starts_with_any(text, plain) || (starts_with_any(text, counting) && !writes_memory);
}

bool ct_instruction_is_local(const ct_instruction *instruction, const ct_registers *registers) {
    enum { LARGEST_FRAME = 4096 };
    static const char *const reading[] = {"cmp ", "test ", "j", "call ", "push ", "nop", NULL};
    static const char *const storing[] = {"mov", "vmov", "add ", "sub ", "and ", "or ", NULL};
    const char *text = instruction->text;
    const char *target = text + strcspn(text, "[,");
    if (starts_with_any(text, reading))
        return true;
    if (*target != '[')
        return !strchr(text, '[') ? ct_instruction_is_transparent(instruction) ||
                                        (*target == ',' && !strstr(text, "maskmov"))
                                  : !strstr(text, "xchg");
    bool has_frame = registers->rbp - registers->rsp < LARGEST_FRAME;
    return starts_with_any(text, storing) &&
           (strstr(target, "[rsp") == target || (has_frame && strstr(target, "[rbp-") == target));
}
