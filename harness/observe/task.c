#include "observe/task.h"

#include "base/clock.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static ct_text read_entry(pid_t thread, const char *entry) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/task/%d/%s", thread, thread, entry);
    ct_text text = {0};
    ct_text_add_file(&text, path);
    return text;
}

/* "ID (NAME) STATE ...", where the name may hold anything, and ten fields lie before the times. */
ct_task ct_task_read(pid_t thread) {
    enum { FIELDS_BEFORE_TIMES = 10 };
    ct_task task = {0};
    ct_text stat = read_entry(thread, "stat");
    const char *name = strchr(ct_text_string(&stat), '(');
    char *at = name ? strrchr(name, ')') : NULL;
    if (at && strlen(at) > 3) {
        (void)snprintf(task.name, sizeof task.name, "%.*s", (int)(at - name - 1), name + 1);
        task.state = at[2];
        at += 3;
        for (int i = 0; i < FIELDS_BEFORE_TIMES; i++)
            (void)strtoll(at, &at, 10);
        int64_t ticks = strtoll(at, &at, 10);
        ticks += strtoll(at, &at, 10);
        task.cpu_time = ticks * (CT_SECOND / sysconf(_SC_CLK_TCK));
    }
    ct_text_free(&stat);
    return task;
}

long ct_task_syscall(pid_t thread) {
    ct_text line = read_entry(thread, "syscall");
    char *end = NULL;
    long number = strtol(ct_text_string(&line), &end, 10);
    bool is_number = end != ct_text_string(&line);
    ct_text_free(&line);
    return is_number ? number : -1;
}

bool ct_task_shares_pipe(pid_t thread, int its_descriptor, int own_descriptor) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", thread, its_descriptor);
    struct stat its;
    struct stat own;
    return stat(path, &its) == 0 && fstat(own_descriptor, &own) == 0 && its.st_dev == own.st_dev &&
           its.st_ino == own.st_ino;
}
