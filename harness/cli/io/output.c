#include "cli/io/output.h"

#include "cli/io/complain.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const char *path, int error) {
    return ct_complain("cannot write %s: %s", path ? path : "the output", strerror(error));
}

/* A device, a pipe or the like is written in place, and so is a descriptor's own name. */
static bool is_replaceable(const char *path) {
    struct stat status;
    if (strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
        strncmp(path, "/proc/", 6) == 0)
        return false;
    return stat(path, &status) != 0 || S_ISREG(status.st_mode);
}

/* Follows links, so that the file is replaced and not the link. */
static void resolve(const char *path, char target[PATH_MAX]) {
    if (!realpath(path, target))
        (void)snprintf(target, PATH_MAX, "%s", path);
}

bool ct_output_is_writable(const char *path) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return cannot_write(path, errno);
    if ((exists && S_ISDIR(status.st_mode)) || path[strlen(path) - 1] == '/')
        return cannot_write(path, EISDIR);
    char target[PATH_MAX];
    resolve(path, target);
    if ((exists && access(path, W_OK) != 0) ||
        (is_replaceable(path) && access(dirname(target), W_OK | X_OK) != 0))
        return cannot_write(path, errno);
    return true;
}

bool ct_output_is_stdout(const char *path) {
    struct stat named;
    struct stat out;
    return stat(path, &named) == 0 && fstat(STDOUT_FILENO, &out) == 0 &&
           named.st_dev == out.st_dev && named.st_ino == out.st_ino;
}

/* Returns 0 or an errno value, as do the two below. */
static int write_all(int file, const ct_text *text) {
    for (size_t done = 0; done < text->size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(file, text->data + done, text->size - done));
        if (written < 0)
            return errno;
        done += (size_t)written;
    }
    return 0;
}

static int write_in_place(const char *path, const ct_text *text) {
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return errno;
    int error = write_all(file, text);
    close(file);
    return error;
}

static int replace(const char *path, const ct_text *text) {
    char target[PATH_MAX];
    char folder[PATH_MAX];
    char temporary[PATH_MAX + 32];
    resolve(path, target);
    resolve(path, folder);
    (void)snprintf(temporary, sizeof temporary, "%s/.crashtest-XXXXXX", dirname(folder));
    struct stat old;
    mode_t mask = umask(0);
    umask(mask);
    mode_t mode = stat(target, &old) == 0 ? old.st_mode & 0777 : 0666 & ~mask;
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return errno;
    int error = write_all(file, text);
    if (!error && (fchmod(file, mode) != 0 || fsync(file) != 0 || rename(temporary, target) != 0))
        error = errno;
    close(file);
    if (error)
        unlink(temporary);
    return error;
}

/* No signal may leave the temporary file behind. */
static int replace_undisturbed(const char *path, const ct_text *text) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int error = replace(path, text);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return error;
}

bool ct_output_write(const char *path, const ct_text *text) {
    int error = ENOMEM;
    if (!text->failed && !path)
        error = write_all(STDOUT_FILENO, text);
    else if (!text->failed)
        error = is_replaceable(path) ? replace_undisturbed(path, text) : write_in_place(path, text);
    return !error || cannot_write(path, error);
}
