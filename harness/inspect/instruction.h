/* What the bytes of an instruction mean, from a decoder that shares nothing with the handlers. */
#ifndef CT_INSPECT_INSTRUCTION_H
#define CT_INSPECT_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CT_INSTRUCTION_MAX = 15 };

typedef struct {
    uint8_t length; /* 0 if the bytes are no instruction */
    char text[63];
} ct_instruction;

/* Returns false, with the cause in ct_lazy_error(), if the decoder cannot be loaded. */
bool ct_instruction_decode(const uint8_t *bytes, size_t size, ct_instruction *instruction);

/* Keeps the decoder loaded across many calls. Release it only after a hold that succeeded. */
bool ct_instruction_decoder_hold(void);
void ct_instruction_decoder_release(void);

/* The length of the trap that ends just before `end`, or 0. The two bytes before are readable. */
size_t ct_instruction_trap_before(const uint8_t *end);

/* Whether a function that begins so only returns. */
bool ct_instruction_only_returns(const uint8_t *function);

/* The first place where the bytes, if jumped to, make a system call; or NULL. */
const uint8_t *ct_instruction_find_syscall(const uint8_t *bytes, size_t size);

#endif
