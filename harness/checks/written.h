/* --expect-file: what a run wrote into the files that a pattern names, and nothing older. */
#ifndef CT_CHECKS_WRITTEN_H
#define CT_CHECKS_WRITTEN_H

#include "base/array.h"
#include "judge/judgement.h"

#include <stdint.h>
#include <sys/stat.h>

typedef struct {
    char *glob;
    const char *pattern;
} ct_file_claim;

typedef struct {
    char *path;
    struct stat status;
    uint64_t digest;
    /* Of a file from before the run: */
    int watch;
    int watch_error;
    uint32_t notices; /* the inotify events so far */
} ct_known_file;

typedef struct {
    ct_known_file *items;
    size_t count, capacity;
    int64_t run_began; /* by the clock that stamps files */
    bool is_watched;
    int inotify;
} ct_known_files;

/* Adds the regular files that the glob matches now. A relative one leads from `folder`, or with
 * NULL from ours. Returns 0 or an errno value. */
int ct_files_list(ct_known_files *files, const char *folder, const char *glob);
void ct_files_free(ct_known_files *files);

/* Call it between listing the files and starting the program. */
void ct_files_begin_run(ct_known_files *before);

/* Whether the file is new or changed since `before`. */
bool ct_file_was_written(ct_known_files *before, const ct_known_file *file);

/* Adds to a failure, or turns a pass into one, unless a match is in what was written since. */
void ct_judge_file(const ct_file_claim *claim, const char *folder, ct_known_files *before,
                   ct_judgement *judgement);

#endif
