#include "checks/command.h"

#include "checks/folders.h"
#include "observe/child/child.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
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

static _Noreturn void give_up(const char *what, const char *name) {
    char remark[CT_REMARK_SIZE];
    (void)snprintf(remark, sizeof remark, "cannot %s %.900s: %s", what, name, strerror(errno));
    ct_child_escape(remark);
}

/* From a scratch folder, a suite has no other way to reach the files beside it. */
static void name_origin(const ct_command *command) {
    char origin[PATH_MAX];
    if (realpath(command->folder ? command->folder : ".", origin))
        setenv("CRASHTEST_ORIGIN", origin, 1);
}

static _Noreturn void be_the_program(const ct_command *command, const char *path,
                                     const char *folder, bool is_ready) {
    if (command->scratch)
        name_origin(command);
    if (folder && chdir(folder) != 0)
        give_up("enter", folder);
    if (folder)
        setenv("PWD", getcwd(NULL, 0), 1);
    for (char *const *setting = command->environment; setting && *setting; setting++)
        putenv(*setting);
    if (is_ready)
        ct_child_ready();
    /* In another folder, a program that finds its files from its own name needs the whole path. */
    char **words = (char **)command->words;
    if (command->scratch && strchr(words[0], '/'))
        words[0] = (char *)path;
    execv(path, words);
    give_up("run", path);
}

/* A limit that the program inherited from us is our shortage, and no death of its own. */
static bool met_our_file_size_limit(const ct_observation *seen) {
    struct rlimit limit;
    return seen->end.how == CT_END_KILLED && seen->end.value == SIGXFSZ &&
           getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static void observe_in(const ct_command *command, const ct_plan *plan, const char *folder,
                       ct_observation *seen) {
    ct_text path = {0};
    int error = ct_command_locate(command, command->words[0], &path);
    if (error)
        ct_observation_fail(seen, command->words[0], error);
    else if (ct_observe_fork(plan, seen))
        be_the_program(command, path.data, folder, !plan->injection);
    ct_text_free(&path);
    if (seen->end.how == CT_END_ESCAPED)
        ct_observation_fail(seen, seen->remark, 0);
    if (met_our_file_size_limit(seen))
        ct_observation_fail(seen, "the program met the limit on file size", EFBIG);
    if (!seen->ready && !seen->tracer_obstacle && plan->injection &&
        plan->injection->ready.kind == CT_READY_SYMBOL && !seen->ready_symbol_exists)
        ct_observation_fail(seen,
                            "the fault never went in: no module that the program loaded has the "
                            "function that --ready names, or it is stripped of it",
                            0);
}

void ct_command_observe(const ct_command *command, const ct_plan *plan, const char *scratch,
                        ct_observation *seen) {
    if (scratch || !command->scratch) {
        observe_in(command, plan, scratch ? scratch : command->folder, seen);
        return;
    }
    ct_text own = {0};
    int error = ct_folder_make_scratch(&own);
    if (error) {
        ct_observation_fail(seen, "cannot make a scratch folder", error);
    } else {
        observe_in(command, plan, own.data, seen);
        ct_folder_remove(own.data);
    }
    ct_text_free(&own);
}
