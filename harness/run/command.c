#include "run/command.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *search_path(const ct_command *command) {
    const char *path = getenv("PATH");
    for (char *const *setting = command->environment; setting && *setting; setting++)
        if (strncmp(*setting, "PATH=", 5) == 0)
            path = *setting + 5;
    return path ? path : "/usr/bin:/bin";
}

static int try_candidate(const ct_command *command, const char *folder, int folder_size,
                         const char *program, ct_text *path) {
    ct_text_truncate(path, 0);
    if ((folder_size ? *folder : *program) != '/') {
        char *base = realpath(command->folder ? command->folder : ".", NULL);
        if (!base)
            return errno;
        ct_text_add(path, "%s/", base);
        free(base);
    }
    ct_text_add(path, "%.*s%s%s", folder_size, folder, folder_size ? "/" : "", program);
    struct stat status;
    if (path->failed || stat(path->data, &status) != 0)
        return path->failed ? ENOMEM : errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    return access(path->data, X_OK) == 0 ? 0 : errno;
}

int ct_command_locate(const ct_command *command, const char *program, ct_text *path) {
    if (!*program || strchr(program, '/'))
        return *program ? try_candidate(command, "", 0, program, path) : ENOENT;
    int reported = ENOENT;
    for (const char *folder = search_path(command);; folder++) {
        size_t size = strcspn(folder, ":");
        int error = try_candidate(command, folder, (int)size, program, path);
        if (!error)
            return 0;
        /* A folder that may not be searched says nothing about this command. */
        reported = error == EACCES && access(path->data, F_OK) == 0 ? error : reported;
        folder += size;
        if (!*folder)
            return reported;
    }
}

bool ct_command_exists(const ct_command *command, ct_text *why) {
    ct_text path = {0};
    int error = ct_command_locate(command, command->words[0], &path);
    ct_text_free(&path);
    if (error)
        ct_text_add(why, "cannot run '%s': %s", command->words[0],
                    error == ENOENT ? "no such command" : strerror(error));
    return !error;
}
