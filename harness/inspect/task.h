/* What /proc says about a thread. It need not be stopped, or traced. */
#ifndef CT_INSPECT_TASK_H
#define CT_INSPECT_TASK_H

#include "arch/registers.h"
#include "base/text.h"

typedef struct {
    char name[16];
    char state; /* 'S' for asleep, 'R' for running, 'Z' for a zombie, ...; 0 if it is gone */
    pid_t parent;
    int64_t cpu_time;
} ct_task;

ct_task ct_task_read(pid_t thread);

/* One of its files there, or the empty text. */
ct_text ct_task_entry(pid_t thread, const char *entry);

/* A field of its status file, such as "Threads"; or 0 if the kernel does not tell. */
uint64_t ct_task_status(pid_t thread, const char *field, int base);

/* Whether a signal is in one of the sets there: "SigBlk", "SigCgt", "SigIgn", ... */
bool ct_task_has_signal(pid_t thread, const char *set, int signo);

/* The signals that wait for the thread or its process, and that it does not block. */
uint64_t ct_task_due_signals(pid_t thread);

/* The system call that it is blocked in. Otherwise the number is -1. */
ct_syscall ct_task_syscall(pid_t thread);

/* Whether only another thread can end that call: it waits on a futex, with no time limit. */
bool ct_syscall_awaits_thread(const ct_syscall *call);

/* The inode of the pipe that its descriptor leads to, or 0 if it is no pipe. */
ino_t ct_task_pipe(pid_t thread, int descriptor);

#endif
