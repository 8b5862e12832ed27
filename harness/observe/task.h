/* What /proc says about a thread. It need not be stopped. */
#ifndef CT_OBSERVE_TASK_H
#define CT_OBSERVE_TASK_H

#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    char name[16];
    char state; /* 'S' for asleep, 'R' for running, ...; 0 if it is gone */
    pid_t parent;
    int64_t cpu_time;
} ct_task;

/* One of its files there, or the empty text. */
ct_text ct_task_entry(pid_t thread, const char *entry);

ct_task ct_task_read(pid_t thread);

/* The signals that wait for this very thread, and that it does not block; n is bit n - 1. */
uint64_t ct_task_due_signals(pid_t thread);

/* The system call that it is blocked in, or -1. */
long ct_task_syscall(pid_t thread);

/* The inode of the pipe that its descriptor leads to, or 0 if it is no pipe. */
ino_t ct_task_pipe(pid_t thread, int descriptor);

#endif
