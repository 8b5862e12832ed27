#include "scenario/snapshot.h"

#include "base/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* These keep a run's cost independent of what else its folders hold. */
enum { MOST_NEIGHBOURS = 256, SAMPLE_SIZE = 16 * 1024, MOST_SEALS = 30000 };

static int64_t nanoseconds(struct statx_timestamp time) {
    return time.tv_sec * CT_SECOND + time.tv_nsec;
}

static int add_file(ct_known_files *files, const char *path) {
    struct statx status;
    if (statx(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, &status) != 0 ||
        !S_ISREG(status.stx_mode))
        return 0;
    ct_known_file *file = CT_PUSH(files);
    if (file)
        *file = (ct_known_file){strdup(path),
                                makedev(status.stx_dev_major, status.stx_dev_minor),
                                status.stx_ino,
                                status.stx_size,
                                nanoseconds(status.stx_mtime),
                                status.stx_mask & STATX_BTIME ? nanoseconds(status.stx_btime) : 0};
    return file && file->path ? 0 : ENOMEM;
}

static int add_neighbours(ct_known_files *files, const char *folder) {
    DIR *listing = files->count < 4 * (size_t)MOST_NEIGHBOURS ? opendir(folder) : NULL;
    if (!listing)
        return 0;
    int error = 0;
    const struct dirent *entry;
    for (size_t i = 0; !error && i < MOST_NEIGHBOURS && (entry = readdir(listing)); i++) {
        ct_text path = {0};
        ct_text_add(&path, "%s/%s", folder, entry->d_name);
        error = path.failed ? ENOMEM : add_file(files, path.data);
        ct_text_free(&path);
    }
    closedir(listing);
    return error;
}

static int add_matches(ct_known_files *files, const char *folder, const char *glob_pattern,
                       int (*add)(ct_known_files *files, const char *path)) {
    ct_text whole = {0};
    for (const char *at = folder && *glob_pattern != '/' ? folder : ""; *at; at++)
        ct_text_add(&whole, "%s%c%s", strchr("*?[\\", *at) ? "\\" : "", *at, at[1] ? "" : "/");
    ct_text_add(&whole, "%s", glob_pattern);
    glob_t found = {0};
    int error = whole.failed || glob(whole.data, 0, NULL, &found) == GLOB_NOSPACE ? ENOMEM : 0;
    for (size_t i = 0; !error && i < found.gl_pathc; i++)
        error = add(files, found.gl_pathv[i]);
    globfree(&found);
    ct_text_free(&whole);
    return error;
}

int ct_files_list(ct_known_files *files, const char *folder, const char *glob) {
    return add_matches(files, folder, glob, add_file);
}

int ct_snapshot_add(ct_snapshot *snapshot, const char *folder, const char *glob) {
    char *copy = strdup(glob);
    int error = copy ? ct_files_list(&snapshot->named, folder, glob) : ENOMEM;
    if (!error && strchr(glob, '/'))
        error = add_matches(&snapshot->neighbours, folder, dirname(copy), add_neighbours);
    free(copy);
    return error ? error : add_matches(&snapshot->neighbours, folder, ".", add_neighbours);
}

static int compare_inodes(const void *one, const void *other) {
    const ct_known_file *first = one;
    const ct_known_file *second = other;
    if (first->device != second->device)
        return first->device < second->device ? -1 : 1;
    return (first->inode > second->inode) - (first->inode < second->inode);
}

static const ct_old_file *find_among(const ct_snapshot *snapshot, size_t count,
                                     const ct_known_file *file) {
    return count ? bsearch(file, snapshot->files.items, count, sizeof(ct_old_file), compare_inodes)
                 : NULL;
}

const ct_old_file *ct_snapshot_find(const ct_snapshot *snapshot, const ct_known_file *file) {
    return find_among(snapshot, snapshot->files.count, file);
}

/* The kernel copies the byte, since a plain access to a file that is empty by now raises SIGBUS.
 * Returns 0 or an errno value. */
static int copy_byte(const char *from, char *to) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    int error = write(ends[1], from, 1) == 1 && read(ends[0], to, 1) == 1 ? 0 : errno;
    close(ends[0]);
    close(ends[1]);
    return error;
}

/* No UTF-8 text begins with it. */
static const char seal_mark = '\xf8';

/* The seal is a private mapping of the first page, with a mark in it. Truncation drops even private
 * pages, so the mark tells a file that was written again from one that was only stamped. The
 * mapping also keeps a deleted file's inode from going to a new file. */
static char *seal(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    close(file);
    if (page == MAP_FAILED)
        return NULL;
    if (madvise(page, 1, MADV_DONTFORK) == 0 && copy_byte(&seal_mark, page) == 0)
        return page;
    munmap(page, 1);
    return NULL;
}

bool ct_old_file_was_emptied(const ct_old_file *old) {
    char byte = seal_mark;
    return old->seal && (copy_byte(old->seal, &byte) == EFAULT || byte != seal_mark);
}

/* Moves the files into the snapshot, each with as much of its content as `budget` allows. */
static int remember(ct_snapshot *snapshot, ct_known_files *files, size_t budget) {
    size_t earlier = snapshot->files.count;
    if (files->count > 1)
        qsort(files->items, files->count, sizeof *files->items, compare_inodes);
    CT_EACH (file, files) {
        if ((file > files->items && compare_inodes(file - 1, file) == 0) ||
            find_among(snapshot, earlier, file))
            continue;
        ct_old_file *old = CT_PUSH(&snapshot->files);
        if (!old)
            return ENOMEM;
        old->file = *file;
        file->path = NULL;
        size_t share = file->size <= budget ? file->size : 0;
        budget -= share;
        if (file->size)
            ct_text_add_file_within(&old->content, old->file.path, share ? share : SAMPLE_SIZE);
        if (old->content.size && snapshot->files.count <= MOST_SEALS)
            old->seal = seal(old->file.path);
    }
    if (snapshot->files.count > 1)
        qsort(snapshot->files.items, snapshot->files.count, sizeof(ct_old_file), compare_inodes);
    return 0;
}

/* Watches are numbered upwards, so the files are in their order too. */
static void watch_old_files(ct_snapshot *snapshot) {
    snapshot->inotify = snapshot->files.count ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1;
    snapshot->is_watched = snapshot->inotify >= 0;
    int latest = 0;
    CT_EACH (old, &snapshot->files) {
        int watch = snapshot->is_watched ? inotify_add_watch(snapshot->inotify, old->file.path,
                                                             IN_ACCESS | IN_MODIFY | IN_ATTRIB)
                                         : -1;
        old->watch_error = watch < 0 ? errno : 0;
        old->was_changed = old->was_read = old->was_read_first = watch < 0;
        old->watch = latest = watch > latest ? watch : latest;
    }
}

static int64_t read_clock(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * CT_SECOND + now.tv_nsec;
}

/* Files are stamped by a clock that ticks every few milliseconds. Starting on a new tick is what
 * tells this run's stamps from those of a run that has only just ended. */
int ct_snapshot_begin_run(ct_snapshot *snapshot) {
    int error = remember(snapshot, &snapshot->named, CT_LARGEST_FILE);
    error = error ? error : remember(snapshot, &snapshot->neighbours, 0);
    watch_old_files(snapshot);
    const struct timespec nap = ct_timespec(CT_MILLISECOND);
    int64_t listed = read_clock(CLOCK_REALTIME);
    while ((snapshot->run_began = read_clock(CLOCK_REALTIME_COARSE)) <= listed &&
           listed - snapshot->run_began < CT_SECOND)
        nanosleep(&nap, NULL);
    return error;
}

/* A file without a watch has the number of the one before it, and must not be found. */
static int compare_watch(const void *watch, const void *item) {
    const ct_old_file *old = item;
    int difference = *(const int *)watch - old->watch;
    return difference || !old->watch_error ? difference : -1;
}

static void take_notice(ct_old_file *old, uint32_t mask, bool counts_reads) {
    bool is_read = counts_reads && (mask & IN_ACCESS);
    old->was_read |= is_read;
    old->was_read_first |= is_read && !old->was_changed;
    old->was_changed |= (mask & (IN_MODIFY | IN_ATTRIB)) != 0;
}

void ct_snapshot_take_notices(ct_snapshot *snapshot, bool counts_reads) {
    struct inotify_event notice;
    while (snapshot->is_watched && read(snapshot->inotify, &notice, sizeof notice) > 0) {
        ct_old_file *old = bsearch(&notice.wd, snapshot->files.items, snapshot->files.count,
                                   sizeof *old, compare_watch);
        if (old)
            take_notice(old, notice.mask, counts_reads);
        /* Notices were lost, so any file may have been copied or stamped. */
        if (notice.mask & IN_Q_OVERFLOW)
            CT_EACH (each, &snapshot->files)
                each->was_read = each->was_changed = true;
    }
}

void ct_files_free(ct_known_files *files) {
    CT_EACH (file, files)
        free(file->path);
    free(files->items);
}

void ct_snapshot_free(ct_snapshot *snapshot) {
    if (snapshot->is_watched)
        close(snapshot->inotify);
    CT_EACH (old, &snapshot->files) {
        if (old->seal)
            munmap(old->seal, 1);
        ct_text_free(&old->content);
        free(old->file.path);
    }
    free(snapshot->files.items);
    ct_files_free(&snapshot->named);
    ct_files_free(&snapshot->neighbours);
}
