#include "checks/written.h"

#include "base/clock.h"
#include "inspect/pattern.h"

#include <errno.h>
#include <glob.h>
#include <sys/inotify.h>
#include <unistd.h>

enum { LARGEST_FILE = 256 * 1024 * 1024 };

/* FNV-1a: it only has to tell a file that was added to from one that was written anew. */
static uint64_t digest_of(const char *bytes, size_t size) {
    uint64_t digest = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
    return digest;
}

static int read_content(const ct_known_file *file, ct_text *content) {
    return file->status.st_size > LARGEST_FILE
               ? EFBIG
               : ct_text_add_file_within(content, file->path, LARGEST_FILE);
}

static int add_file(ct_known_files *files, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    ct_known_file *file = CT_PUSH(files);
    if (!file || !(file->path = strdup(path))) {
        files->count -= file != NULL;
        return ENOMEM;
    }
    file->status = status;
    ct_text content = {0};
    if (read_content(file, &content) == 0)
        file->digest = digest_of(content.data, content.size);
    ct_text_free(&content);
    return 0;
}

int ct_files_list(ct_known_files *files, const char *folder, const char *glob_pattern) {
    ct_text whole = {0};
    for (const char *at = folder && *glob_pattern != '/' ? folder : ""; *at; at++)
        ct_text_add(&whole, "%s%c%s", strchr("*?[\\", *at) ? "\\" : "", *at, at[1] ? "" : "/");
    ct_text_add(&whole, "%s", glob_pattern);
    glob_t found = {0};
    int error = whole.failed || glob(whole.data, 0, NULL, &found) == GLOB_NOSPACE ? ENOMEM : 0;
    for (size_t i = 0; !error && i < found.gl_pathc; i++)
        error = add_file(files, found.gl_pathv[i]);
    globfree(&found);
    ct_text_free(&whole);
    return error;
}

void ct_files_free(ct_known_files *files) {
    CT_EACH (file, files)
        free(file->path);
    free(files->items);
    if (files->is_watched)
        close(files->inotify);
    *files = (ct_known_files){0};
}

static int64_t nanoseconds(struct timespec time) {
    return time.tv_sec * CT_SECOND + time.tv_nsec;
}

static int64_t read_clock(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return nanoseconds(now);
}

/* Neither stamp nor content tells a file that was written again from one that was touched. */
static void watch_old_files(ct_known_files *before) {
    before->inotify = before->count ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1;
    before->is_watched = before->inotify >= 0;
    CT_EACH (old, before) {
        old->watch = before->is_watched
                         ? inotify_add_watch(before->inotify, old->path, IN_MODIFY | IN_ATTRIB)
                         : -1;
        old->watch_error = old->watch < 0 ? errno : 0;
    }
}

/* A write through a mapping gives no notice. A deleted file gives IN_IGNORED, and a new one may get
 * its inode. */
static bool was_only_touched(ct_known_files *before, const ct_known_file *file) {
    struct inotify_event notice;
    while (before->is_watched && read(before->inotify, &notice, sizeof notice) > 0)
        CT_EACH (old, before)
            old->notices |= old->watch == notice.wd ? notice.mask : 0;
    return file->notices == IN_ATTRIB;
}

/* Files are stamped by a clock that ticks every few milliseconds. Starting on a new tick is what
 * tells this run's stamps from those of a run that has only just ended. */
void ct_files_begin_run(ct_known_files *before) {
    watch_old_files(before);
    const struct timespec nap = ct_timespec(CT_MILLISECOND);
    int64_t listed = read_clock(CLOCK_REALTIME);
    while ((before->run_began = read_clock(CLOCK_REALTIME_COARSE)) <= listed &&
           listed - before->run_began < CT_SECOND)
        nanosleep(&nap, NULL);
}

/* A file system that keeps no fractions may round down by two seconds. */
static bool is_stamped_since(const ct_known_file *file, int64_t time) {
    struct timespec stamp = file->status.st_mtim;
    return nanoseconds(stamp) + (stamp.tv_nsec ? 0 : 2 * CT_SECOND) >= time;
}

/* By inode, so that an old file does not become new by being renamed. */
static const ct_known_file *earlier_state(const ct_known_files *before, const ct_known_file *file) {
    CT_EACH (old, before)
        if (old->status.st_dev == file->status.st_dev && old->status.st_ino == file->status.st_ino)
            return old;
    return NULL;
}

bool ct_file_was_written(ct_known_files *before, const ct_known_file *file) {
    const ct_known_file *old = earlier_state(before, file);
    /* It may be an old one that was moved or linked to where the glob looks. */
    if (!old)
        return is_stamped_since(file, before->run_began);
    return old->digest != file->digest || old->status.st_size != file->status.st_size ||
           (nanoseconds(old->status.st_mtim) != nanoseconds(file->status.st_mtim) &&
            !was_only_touched(before, old));
}

/* Returns 0 or an errno value. Of a file that only grew, the old part does not count. */
static int search(const ct_known_files *before, const ct_known_file *file, const char *pattern,
                  bool *matched) {
    ct_text content = {0};
    int error = read_content(file, &content);
    const ct_known_file *old = earlier_state(before, file);
    if (!error && old && old->digest == file->digest)
        error = old->watch_error;
    size_t old_size = old ? (size_t)old->status.st_size : 0;
    bool grew = old && old_size < content.size && digest_of(content.data, old_size) == old->digest;
    size_t start = grew ? old_size : 0;
    ct_match match =
        error ? CT_NO_MATCH
              : ct_pattern_search(pattern, ct_text_string(&content) + start, content.size - start);
    *matched = match == CT_MATCH;
    ct_text_free(&content);
    return match == CT_MATCH_FAILED ? ENOMEM : error;
}

static void add_failure(const ct_file_claim *claim, ct_known_files *before,
                        const ct_known_files *now, ct_judgement *judgement) {
    ct_text *reason = &judgement->reason;
    if (judgement->verdict == CT_FAIL)
        ct_text_add(reason, "; ");
    else
        ct_decide(judgement, CT_FAIL, "%s", "");
    ct_text_add(reason, "expected a file %s that matches \"%s\", but ", claim->glob,
                claim->pattern);
    size_t written = 0;
    CT_EACH (file, now)
        if (ct_file_was_written(before, file) && written++ == 0)
            ct_text_add(reason, "what this run wrote to %s does not", basename(file->path));
    if (written == 0)
        ct_text_add(reason, "this run wrote none%s",
                    now->count ? ", and older ones do not count" : "");
}

void ct_judge_file(const ct_file_claim *claim, const char *folder, ct_known_files *before,
                   ct_judgement *judgement) {
    ct_known_files now = {0};
    int error = ct_files_list(&now, folder, claim->glob);
    bool matched = false;
    CT_EACH (file, &now) {
        int own = matched || !ct_file_was_written(before, file)
                      ? 0
                      : search(before, file, claim->pattern, &matched);
        error = error ? error : own;
    }
    if (!matched && error && judgement->verdict != CT_FAIL)
        ct_decide(judgement, CT_ERROR, "cannot read or watch %s: %s", claim->glob, strerror(error));
    else if (!matched)
        add_failure(claim, before, &now, judgement);
    ct_files_free(&now);
}
