/* Each processor's part of ct_instruction_decode. Private to arch/. */
#ifndef CT_ARCH_DECODER_H
#define CT_ARCH_DECODER_H

#include "arch/instruction.h"
#include "base/lazy.h"

extern ct_lazy *const ct_decoder_library;

/* The library is open, and the instruction is all zeroes. It need not copy the bytes. */
void ct_decode_afresh(const uint8_t *bytes, size_t size, ct_instruction *instruction);

#endif
