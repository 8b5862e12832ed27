#include "support/scratch.h"

#include "testing.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int scratch_enter(void **state) {
    const char *parent = getenv("TMPDIR");
    char *path = NULL;
    if (asprintf(&path, "%s/crashtest-XXXXXX", parent && *parent == '/' ? parent : "/tmp") < 0)
        return -1;
    *state = path;
    return mkdtemp(path) ? chdir(path) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int scratch_leave(void **state) {
    enum { OPEN_FOLDERS = 8 };
    int result = chdir("/") ? -1 : nftw(*state, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

size_t scratch_count(void) {
    enum { DOT_AND_DOT_DOT = 2 };
    DIR *folder = opendir(".");
    if (!folder)
        abort();
    size_t count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count - DOT_AND_DOT_DOT;
}

void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

char *read_file(const char *path) {
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char *text = NULL;
    size_t capacity = 0;
    assert_true(getdelim(&text, &capacity, '\0', file) > 0);
    assert_int_equal(fclose(file), 0);
    return text;
}
