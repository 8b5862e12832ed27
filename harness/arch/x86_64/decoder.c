#include "arch/decoder.h"

#include <Zydis/Zydis.h>
#include <string.h>

#define FUNCTIONS(X)                                                                               \
    X(ZydisDecoderInit)                                                                            \
    X(ZydisDecoderDecodeFull)                                                                      \
    X(ZydisFormatterInit)                                                                          \
    X(ZydisFormatterSetProperty)                                                                   \
    X(ZydisFormatterFormatInstruction)
CT_LAZY_LIBRARY(zydis, CT_SONAME_ZYDIS, FUNCTIONS);

ct_lazy *const ct_decoder_library = &zydis_library;

void ct_decode_afresh(const uint8_t *bytes, size_t size, ct_instruction *instruction) {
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
