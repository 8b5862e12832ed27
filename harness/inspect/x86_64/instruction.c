#include "inspect/instruction.h"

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

size_t ct_instruction_trap_before(const uint8_t *end) {
    enum { INT3 = 0xcc, INT1 = 0xf1, INT = 0xcd, SYSCALL_FIRST = 0x0f, SYSCALL_SECOND = 0x05 };
    if (end[-1] == INT3 || end[-1] == INT1)
        return 1;
    return end[-2] == INT || (end[-2] == SYSCALL_FIRST && end[-1] == SYSCALL_SECOND) ? 2 : 0;
}

bool ct_instruction_only_returns(const uint8_t *function) {
    enum { RET = 0xc3 };
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    return function[0] == RET ||
           (memcmp(function, endbr64, sizeof endbr64) == 0 && function[sizeof endbr64] == RET);
}

const uint8_t *ct_instruction_find_syscall(const uint8_t *bytes, size_t size) {
    return memmem(bytes, size, "\x0f\x05", 2);
}
