#include "arch/decoder.h"

#include "arch/aarch64/words.h"

#include <capstone/capstone.h>
#include <stdio.h>

#define FUNCTIONS(X) X(cs_open) X(cs_disasm) X(cs_free) X(cs_close)
CT_LAZY_LIBRARY(capstone, CT_SONAME_CAPSTONE, FUNCTIONS);

ct_lazy *const ct_decoder_library = &capstone_library;

/* Every word is an instruction, so one that Capstone does not know is shown as a number. */
void ct_decode_afresh(const uint8_t *bytes, size_t size, ct_instruction *instruction) {
    if (size < CT_WORD)
        return;
    uint32_t word = ct_word_at(bytes);
    instruction->length = CT_WORD;
    instruction->is_branch = ct_is_jump(word);
    (void)snprintf(instruction->text, sizeof instruction->text,
                   ct_is_udf(word) ? "udf #%#x" : ".inst %#010x", word);
    csh decoder = 0;
    cs_insn *decoded = NULL;
    if (capstone.cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &decoder) != CS_ERR_OK)
        return;
    if (capstone.cs_disasm(decoder, bytes, CT_WORD, 0, 1, &decoded) == 1) {
        (void)snprintf(instruction->text, sizeof instruction->text, "%.12s%s%.47s",
                       decoded->mnemonic, decoded->op_str[0] ? " " : "", decoded->op_str);
        capstone.cs_free(decoded, 1);
    }
    capstone.cs_close(&decoder);
}
