/* Files as they were before a run, and what the kernel has told of them since. */
#ifndef CT_SCENARIO_SNAPSHOT_H
#define CT_SCENARIO_SNAPSHOT_H

#include "base/array.h"
#include "base/text.h"

#include <stdint.h>
#include <sys/stat.h>

enum { CT_LARGEST_FILE = 256 * 1024 * 1024 };

/* Its times are in nanoseconds. */
typedef struct {
    char *path;
    uint64_t device, inode;
    size_t size;
    int64_t modified;
    int64_t born; /* 0 where the file system keeps none */
} ct_known_file;

typedef CT_ARRAY(ct_known_file) ct_known_files;

typedef struct {
    ct_known_file file;
    ct_text content; /* of a large file, only the start */
    char *seal;      /* see ct_old_file_was_emptied */
    int watch;
    int watch_error;
    bool was_changed;    /* by a system call; a write through a mapping gives no notice */
    bool was_read;       /* or may have been */
    bool was_read_first; /* before any change */
} ct_old_file;

/* All zeroes is empty. */
typedef struct {
    ct_known_files named, neighbours; /* until the run begins */
    CT_ARRAY(ct_old_file) files;      /* from then on, ordered by inode */
    int64_t run_began;                /* by the clock that stamps files */
    bool is_watched;
    int inotify;
} ct_snapshot;

/* Adds the regular files that the glob matches now. A relative one leads from `folder`, or with
 * NULL from ours. Returns 0 or an errno value, as do the next two. */
int ct_files_list(ct_known_files *files, const char *folder, const char *glob);

/* Adds those files, and some beside them and in `folder`, from which a log may be rotated. */
int ct_snapshot_add(ct_snapshot *snapshot, const char *folder, const char *glob);

/* Call it between adding the files and starting the program. */
int ct_snapshot_begin_run(ct_snapshot *snapshot);

/* Brings the old files' flags up to date. Reads are left out if they were our own. */
void ct_snapshot_take_notices(ct_snapshot *snapshot, bool counts_reads);

/* By inode, so that an old file does not become new by being renamed. NULL if there is none. */
const ct_old_file *ct_snapshot_find(const ct_snapshot *snapshot, const ct_known_file *file);

/* Whether it was truncated to nothing, whatever it holds now. */
bool ct_old_file_was_emptied(const ct_old_file *old);

void ct_files_free(ct_known_files *files);
void ct_snapshot_free(ct_snapshot *snapshot);

#endif
