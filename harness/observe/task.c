#include "observe/task.h"

#include "base/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

ct_text ct_task_entry(pid_t thread, const char *entry) {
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
    ct_text stat = ct_task_entry(thread, "stat");
    const char *name = strchr(ct_text_string(&stat), '(');
    char *at = name ? strrchr(name, ')') : NULL;
    if (at && strlen(at) > 3) {
        (void)snprintf(task.name, sizeof task.name, "%.*s", (int)(at - name - 1), name + 1);
        task.state = at[2];
        at += 3;
        task.parent = (pid_t)strtoll(at, &at, 10);
        for (int i = 1; i < FIELDS_BEFORE_TIMES; i++)
            (void)strtoll(at, &at, 10);
        int64_t ticks = strtoll(at, &at, 10);
        ticks += strtoll(at, &at, 10);
        task.cpu_time = ticks * (CT_SECOND / sysconf(_SC_CLK_TCK));
    }
    ct_text_free(&stat);
    return task;
}

static uint64_t mask_after(const ct_text *status, const char *label) {
    const char *line = strstr(ct_text_string(status), label);
    return line ? strtoull(line + strlen(label), NULL, 16) : 0;
}

uint64_t ct_task_due_signals(pid_t thread) {
    ct_text status = ct_task_entry(thread, "status");
    uint64_t due = mask_after(&status, "\nSigPnd:") & ~mask_after(&status, "\nSigBlk:");
    ct_text_free(&status);
    return due;
}

long ct_task_syscall(pid_t thread) {
    ct_text line = ct_task_entry(thread, "syscall");
    char *end = NULL;
    long number = strtol(ct_text_string(&line), &end, 10);
    bool is_number = end != ct_text_string(&line);
    ct_text_free(&line);
    return is_number ? number : -1;
}

ino_t ct_task_pipe(pid_t thread, int descriptor) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", thread, descriptor);
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode) ? status.st_ino : 0;
}
