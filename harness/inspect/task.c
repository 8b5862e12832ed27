#include "inspect/task.h"

#include "base/clock.h"
#include "inspect/signals.h"

#include <linux/futex.h>
#include <sys/syscall.h>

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
    char *name = stat.data ? strchr(stat.data, '(') : NULL;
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

static uint64_t field_of(const ct_text *status, const char *field, int base) {
    char label[48];
    int length = snprintf(label, sizeof label, "\n%s:", field);
    const char *line = strstr(ct_text_string(status), label);
    return line ? strtoull(line + length, NULL, base) : 0;
}

uint64_t ct_task_status(pid_t thread, const char *field, int base) {
    ct_text status = ct_task_entry(thread, "status");
    uint64_t value = field_of(&status, field, base);
    ct_text_free(&status);
    return value;
}

bool ct_task_has_signal(pid_t thread, const char *set, int signo) {
    return ct_task_status(thread, set, 16) & ct_signal_bit(signo);
}

uint64_t ct_task_due_signals(pid_t thread) {
    ct_text status = ct_task_entry(thread, "status");
    uint64_t pending = field_of(&status, "SigPnd", 16) | field_of(&status, "ShdPnd", 16);
    uint64_t due = pending & ~field_of(&status, "SigBlk", 16);
    ct_text_free(&status);
    return due;
}

ct_syscall ct_task_syscall(pid_t thread) {
    ct_text line = ct_task_entry(thread, "syscall");
    char *at = NULL;
    ct_syscall call = {.number = strtol(ct_text_string(&line), &at, 10)};
    call.number = at == ct_text_string(&line) ? -1 : call.number;
    for (size_t i = 0; i < sizeof call.arguments / sizeof *call.arguments; i++)
        call.arguments[i] = strtoul(at, &at, 0);
    ct_text_free(&line);
    return call;
}

bool ct_syscall_awaits_thread(const ct_syscall *call) {
    int operation = (int)call->arguments[1] & FUTEX_CMD_MASK;
    return call->number == SYS_futex && !call->arguments[3] &&
           (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET);
}

ino_t ct_task_pipe(pid_t thread, int descriptor) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", thread, descriptor);
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode) ? status.st_ino : 0;
}
