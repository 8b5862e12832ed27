#include "inspect/waits.h"

#include "arch/waiting_calls.h"
#include "base/clock.h"
#include "base/memory.h"
#include "inspect/task.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A socket, a timer, a terminal, a named pipe and one that we inherited too all lead outside. */
static bool leads_outside(pid_t thread, int folder, const char *name) {
    int descriptor = (int)strtol(name, NULL, 10);
    char target[32] = "";
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && !(status.st_mode & S_IRUSR))
        return false; /* open only for writing */
    if (readlinkat(folder, name, target, sizeof target - 1) < 0 ||
        fstatat(folder, name, &status, 0) != 0)
        return true;
    if (strncmp(target, "pipe:", strlen("pipe:")) == 0)
        return ct_task_pipe(thread, descriptor) == ct_task_pipe(gettid(), descriptor);
    bool is_plain_file = target[0] == '/' && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) &&
                         strncmp(target, "/proc/", strlen("/proc/")) != 0 &&
                         strncmp(target, "/sys/", strlen("/sys/")) != 0;
    return !is_plain_file && strcmp(target, "/dev/null") != 0 &&
           strcmp(target, "anon_inode:[eventfd]") != 0 &&
           strcmp(target, "anon_inode:[eventpoll]") != 0;
}

static bool has_only_inner_descriptors(pid_t thread) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/fd", thread);
    DIR *folder = opendir(path);
    bool has = folder != NULL;
    for (const struct dirent *entry; has && (entry = readdir(folder));)
        has = entry->d_name[0] == '.' || !leads_outside(thread, dirfd(folder), entry->d_name);
    if (folder)
        closedir(folder);
    return has;
}

/* The clock that the call's limit is a time of, or -1 if the limit is a length of time. */
static clockid_t absolute_clock(const ct_syscall *call) {
    uint64_t flags = call->arguments[1];
    if (call->number == SYS_futex && ((int)flags & FUTEX_CMD_MASK) != FUTEX_WAIT)
        return flags & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    return call->number == SYS_clock_nanosleep && (flags & TIMER_ABSTIME)
               ? (clockid_t)call->arguments[0]
               : -1;
}

bool ct_wait_is_internal(pid_t thread, const ct_syscall *call, int64_t since, int64_t deadline) {
    const ct_waiting_call *form = ct_waiting_call_find(call->number);
    if (!form || (form->descriptors && !has_only_inner_descriptors(thread)))
        return false;
    uint64_t limit = call->arguments[form->argument];
    if (form->limit == CT_LIMIT_MILLISECONDS)
        return (int)limit < 0 || since + (int)limit * CT_MILLISECOND > deadline;
    if (form->limit == CT_LIMIT_NONE || !limit)
        return true;
    int64_t seconds = (int64_t)ct_memory_word(thread, limit);
    struct timespec now;
    if (absolute_clock(call) < 0)
        return seconds > (deadline - since) / CT_SECOND;
    return clock_gettime(absolute_clock(call), &now) == 0 &&
           seconds - now.tv_sec - 1 > (deadline - ct_now()) / CT_SECOND;
}

static bool is_output(const ct_syscall *call) {
    return (call->number == SYS_write || call->number == SYS_writev || call->number == SYS_sendto ||
            call->number == SYS_sendmsg) &&
           call->arguments[0] > STDERR_FILENO;
}

bool ct_call_may_wake(const ct_syscall *call) {
    int operation = (int)call->arguments[1] & FUTEX_CMD_MASK;
    return is_output(call) || call->number == SYS_tgkill || call->number == SYS_kill ||
           (call->number == SYS_futex && operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET);
}

static struct stat status_of(pid_t thread, int descriptor) {
    char path[64];
    struct stat status = {0};
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", thread, descriptor);
    (void)stat(path, &status);
    return status;
}

/* The two ends of a pipe are one file. Those of a socket are not, so any socket may be the peer. */
static bool leads_to(const struct stat *written, pid_t thread, int descriptor) {
    const struct stat awaited = status_of(thread, descriptor);
    return (S_ISSOCK(written->st_mode) && S_ISSOCK(awaited.st_mode)) ||
           (written->st_ino == awaited.st_ino && written->st_dev == awaited.st_dev);
}

static bool awaits(pid_t thread, const ct_syscall *wait, const struct stat *written) {
    const ct_waiting_call *form = ct_waiting_call_find(wait->number);
    uint64_t first = wait->arguments[0];
    if (!form || !form->descriptors || S_ISREG(written->st_mode) || S_ISCHR(written->st_mode))
        return false;
    bool does = form->descriptors == CT_SELECT_SET ||
                (form->descriptors == CT_ONE_DESCRIPTOR && leads_to(written, thread, (int)first));
    struct pollfd each;
    for (size_t i = 0; form->descriptors == CT_POLL_LIST && i < wait->arguments[1] && !does; i++)
        does = ct_memory_read(thread, first + i * sizeof each, &each, sizeof each) == sizeof each &&
               leads_to(written, thread, each.fd);
    if (form->descriptors != CT_EPOLL)
        return does;
    char entry[32];
    (void)snprintf(entry, sizeof entry, "fdinfo/%d", (int)first);
    ct_text list = ct_task_entry(thread, entry);
    for (const char *at = ct_text_string(&list); !does && (at = strstr(at, "tfd:"));)
        does = leads_to(written, thread, (int)strtol(at += strlen("tfd:"), NULL, 10));
    ct_text_free(&list);
    return does;
}

bool ct_call_wakes(const ct_syscall *call, pid_t sleeper) {
    const ct_syscall wait = ct_task_syscall(sleeper);
    if (call->number == SYS_futex)
        return wait.number == SYS_futex && wait.arguments[0] == call->arguments[0];
    if (call->number == SYS_tgkill)
        return (pid_t)call->arguments[1] == sleeper;
    if (call->number == SYS_kill)
        return wait.number == SYS_rt_sigtimedwait;
    const struct stat written = status_of(sleeper, (int)call->arguments[0]);
    return awaits(sleeper, &wait, &written);
}
