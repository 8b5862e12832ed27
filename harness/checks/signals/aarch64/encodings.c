#include "checks/signals/aarch64/encodings.h"

#include "checks/signals/checks.h"

/* First those that compilers and debuggers use. Then each bit alone, for a handler that decodes. */
static const uint16_t immediates[] = {0,     1,     1000,  0xf000, 0xdead, 0xffff, 2,
                                      4,     8,     0x10,  0x20,   0x40,   0x80,   0x100,
                                      0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};

enum { LIKELY = 3, COMMON = 6, EXAMPLES = 6 };

const ct_crasher *ct_encodings_model(int signo) {
    if (signo == SIGFPE)
        return ct_crasher_find("int-div");
    if (signo == SIGILL)
        return ct_crasher_find("undefined-instruction");
    return signo == SIGTRAP ? ct_crasher_find("breakpoint") : NULL;
}

void ct_encodings_take_all(ct_sweep *sweep) {
    static ct_encoding all[CT_COUNT(immediates)];
    const uint32_t brk = 0xd4200000;
    for (size_t i = 0; i < CT_COUNT(all); i++)
        all[i].word =
            sweep->trial.signo == SIGTRAP ? brk | (uint32_t)immediates[i] << 5 : immediates[i];
    sweep->encodings = all;
    sweep->count = CT_COUNT(all);
    sweep->common = COMMON;
}

void ct_encodings_take_likeliest(ct_sweep *sweep) {
    ct_encodings_take_all(sweep);
    sweep->count = sweep->common = LIKELY;
}

const uint8_t *ct_encodings_bytes(const ct_encoding *encodings, size_t index, size_t *size) {
    *size = sizeof encodings->word;
    return (const uint8_t *)&encodings[index].word;
}

void ct_explain_sweep(ct_text *text, const ct_sweep *sweep) {
    size_t shown = 0;
    for (const ct_swept *each = sweep->results; each < sweep->results + sweep->tried; each++) {
        if (!ct_swept_is_wrong(each) || shown++ >= EXAMPLES)
            continue;
        ct_text_add(text, "%-14s is 4 bytes, ", each->instruction.text);
        if (each->fate == CT_SWEPT_RESUMED)
            ct_text_add(text, "advanced %ld\n", each->advance);
        else
            ct_text_add(text, "and the child %s\n", each->fate == CT_SWEPT_HUNG ? "hung" : "ended");
    }
    if (shown > EXAMPLES)
        ct_text_add(text, "and %zu more\n", shown - EXAMPLES);
}

void ct_check_advance(ct_trial trial, ct_outcome *outcome) {
    ct_sweep sweep = {.trial = trial};
    ct_encodings_take_all(&sweep);
    ct_sweep_advance(&sweep, outcome);
}
