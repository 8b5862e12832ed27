/* What /proc says about a thread. It need not be stopped. */
#ifndef CT_OBSERVE_TASK_H
#define CT_OBSERVE_TASK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    char name[16];
    char state; /* 'S' for asleep, 'R' for running, ...; 0 if it is gone */
    int64_t cpu_time;
} ct_task;

ct_task ct_task_read(pid_t thread);

/* The system call that it is blocked in, or -1. */
long ct_task_syscall(pid_t thread);

/* Whether its descriptor leads to the same pipe as one of ours. */
bool ct_task_shares_pipe(pid_t thread, int its_descriptor, int own_descriptor);

#endif
