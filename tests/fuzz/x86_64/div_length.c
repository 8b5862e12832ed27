/* The handlers' decoder gives Zydis's length for a divide, and 0 for anything else. */
#include "../target.h"

#include <crashtest/handlers.h>

#include <Zydis/Zydis.h>

static size_t zydis_length(const uint8_t *code, size_t size) {
    ZydisDecoder zydis;
    ZydisDecodedInstruction found = {0};
    ZydisDecoderInit(&zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&zydis, NULL, code, size, &found)))
        return 0;
    bool divides = found.mnemonic == ZYDIS_MNEMONIC_DIV || found.mnemonic == ZYDIS_MNEMONIC_IDIV;
    return divides ? found.length : 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    require(ct_div_length(data, size) == zydis_length(data, size));
    return 0;
}
