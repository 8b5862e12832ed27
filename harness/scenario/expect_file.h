/* --expect-file: what a run wrote into the files that a pattern names, and nothing older. */
#ifndef CT_SCENARIO_EXPECT_FILE_H
#define CT_SCENARIO_EXPECT_FILE_H

#include "judge/judgement.h"
#include "scenario/snapshot.h"

typedef struct {
    char *glob;
    const char *pattern;
} ct_file_claim;

/* Whether the file is new or changed since `before`. */
bool ct_file_was_written(const ct_snapshot *before, const ct_known_file *file);

/* Adds to a failure, or turns a pass into one, unless a match is in what was written since. */
void ct_judge_file(const ct_file_claim *claim, const char *folder, ct_snapshot *before,
                   ct_judgement *judgement);

#endif
