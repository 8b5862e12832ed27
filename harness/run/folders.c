#include "run/folders.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_NAME = 100 };

static int make_unique(ct_text *path) {
    ct_text_add(path, "-XXXXXX");
    if (path->failed)
        return ENOMEM;
    return mkdtemp(path->data) ? 0 : errno;
}

int ct_folder_make_scratch(ct_text *path) {
    const char *named = getenv("TMPDIR");
    char parent[PATH_MAX];
    if (!realpath(named && *named ? named : P_tmpdir, parent))
        return errno;
    ct_text_add(path, "%s/crashtest", parent);
    return make_unique(path);
}

int ct_folder_make_within(const char *parent, const char *name, ct_text *path) {
    ct_text_add(path, "%s/", parent);
    for (char *slash = path->data; !path->failed && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        int error = mkdir(path->data, 0777) == 0 || errno == EEXIST ? 0 : errno;
        *slash = '/';
        if (error)
            return error;
    }
    for (size_t i = 0; name[i] && i < LONGEST_NAME; i++)
        ct_text_append(path, isalnum((unsigned char)name[i]) ? &name[i] : "-", 1);
    return make_unique(path);
}

/* It changes into each folder, so that no path is too long. */
void ct_folder_remove(const char *path) {
    char *roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_XDEV, NULL);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D)
            chmod(entry->fts_accpath, 0700);
        else
            (void)remove(entry->fts_accpath);
    }
    if (walk)
        fts_close(walk);
}

static int copy_file(const char *from, const char *to) {
    int source = open(from, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    int copy = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    ssize_t sent = copy < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(copy, source, NULL, INT_MAX);
    int error = sent < 0 ? errno : 0;
    if (source >= 0)
        close(source);
    if (copy >= 0)
        close(copy);
    return error;
}

int ct_folder_copy(const char *from, const char *to) {
    char *roots[] = {(char *)from, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR, NULL);
    if (!walk)
        return errno;
    int first_error = 0;
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        char target[PATH_MAX];
        int error = 0;
        if (snprintf(target, sizeof target, "%s%s", to, entry->fts_path + strlen(from)) >= PATH_MAX)
            error = ENAMETOOLONG;
        else if (entry->fts_info == FTS_D && mkdir(target, 0777) != 0 && errno != EEXIST)
            error = errno;
        else if (entry->fts_info == FTS_F)
            error = copy_file(entry->fts_path, target);
        first_error = first_error ? first_error : error;
    }
    fts_close(walk);
    return first_error;
}

int ct_folder_write(const char *folder, const char *name, const ct_text *text) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wxe");
    if (!file)
        return errno;
    bool written = fwrite(ct_text_string(text), 1, text->size, file) == text->size;
    return fclose(file) == 0 && written ? 0 : errno;
}
