/* The verdicts on a sweep, in which a handler meets many instructions to step over. */
#ifndef CT_JUDGE_SWEEP_H
#define CT_JUDGE_SWEEP_H

#include "arch/instruction.h"
#include "judge/judgement.h"

typedef enum { CT_SWEPT_RESUMED, CT_SWEPT_ENDED, CT_SWEPT_HUNG } ct_swept_fate;

/* What came of one instruction. */
typedef struct {
    ct_swept_fate fate;
    intptr_t advance;           /* if it resumed: from its start */
    ct_instruction instruction; /* the independent decoder's view */
} ct_swept;

/* Of the first instruction after which a register was not as it should be. */
typedef struct {
    ct_text text; /* empty if there is none */
    size_t culprit;
} ct_register_changes;

bool ct_swept_is_wrong(const ct_swept *result);

/* Adds "f7 7d fc". */
void ct_describe_bytes(ct_text *text, const ct_instruction *instruction);

/* Adds a register's change to the list, if there is one. */
void ct_note_change(ct_register_changes *changes, const char *name, uint64_t before,
                    uint64_t after);

/* For one child of the sweep. It passes for now, unless an instruction has failed to fault. */
void ct_judge_swept_child(const ct_instruction *harmless, ct_judgement *judgement);

/* With these two, `judgement` may hold the breach of a standing rule already. */

/* Returns how many are wrong. */
size_t ct_judge_advance(const ct_swept *results, size_t count, ct_judgement *judgement);
void ct_judge_kept_registers(const ct_swept *results, size_t stepped_over,
                             const ct_register_changes *changes, ct_judgement *judgement);

#endif
