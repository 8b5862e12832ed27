#include "judge/sweep.h"

#include <inttypes.h>

bool ct_swept_is_wrong(const ct_swept *result) {
    return result->fate != CT_SWEPT_RESUMED || result->advance != result->instruction.length;
}

void ct_describe_bytes(ct_text *text, const ct_instruction *instruction) {
    for (size_t i = 0; i < instruction->length; i++)
        ct_text_add(text, "%s%02x", i ? " " : "", instruction->bytes[i]);
}

void ct_note_change(ct_register_changes *changes, const char *name, uint64_t before,
                    uint64_t after) {
    if (before != after)
        ct_text_add(&changes->text, "%s%s from 0x%" PRIx64 " to 0x%" PRIx64,
                    changes->text.size ? ", " : "", name, before, after);
}

void ct_judge_swept_child(const ct_instruction *harmless, ct_judgement *judgement) {
    if (!harmless) {
        ct_decide(judgement, CT_PASSED, "%s", "");
        return;
    }
    ct_describe_bytes(ct_decide(judgement, CT_ERRED, "crashtest could not make "), harmless);
    ct_text_add(&judgement->reason, " raise its fault");
}

size_t ct_judge_advance(const ct_swept *results, size_t count, ct_judgement *judgement) {
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++)
        wrong += ct_swept_is_wrong(&results[i]);
    if (wrong)
        ct_fail(judgement, CT_CAUSE_WILD_RESUME,
                "%zu of %zu encodings do not resume on the next instruction", wrong, count);
    else if (judgement->verdict != CT_FAILED)
        ct_decide(judgement, CT_PASSED, "all %zu encodings resume on the next instruction", count);
    return wrong;
}

void ct_judge_kept_registers(const ct_swept *results, size_t stepped_over,
                             const ct_register_changes *changes, ct_judgement *judgement) {
    if (judgement->verdict == CT_FAILED)
        return;
    if (changes->text.failed)
        ct_decide(judgement, CT_ERRED, "out of memory");
    else if (changes->text.size)
        ct_fail(judgement, CT_CAUSE_REGISTERS, "skipping `%s` changed %s",
                results[changes->culprit].instruction.text, changes->text.data);
    else
        ct_decide(judgement, CT_PASSED, "%zu " CT_STEPPED_OVER " changed " CT_STEPPING_MAY_CHANGE,
                  stepped_over);
}
