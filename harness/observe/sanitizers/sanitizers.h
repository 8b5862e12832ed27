/* The subscribers that sanitizers need of the tracer. */
#ifndef CT_OBSERVE_SANITIZERS_SANITIZERS_H
#define CT_OBSERVE_SANITIZERS_SANITIZERS_H

#include "observe/subscriber.h"

/* A sanitizer that recovers would lose its report in silence once the body has closed the pipe, or
 * in a process made by vfork. UBSan and TSan each call an empty function at every report. Defining
 * it would clash with programs that do, so this sets a breakpoint on it, and sends the thread to a
 * function of ours in its place. */
ct_subscriber ct_report_hooks(void);

/* Lets go of a process for LeakSanitizer, which stops its threads with ptrace and so fails if they
 * are traced already. It does that from a task cloned with CLONE_UNTRACED, so the process is
 * followed up to that very system call. Its end is still learnt, and it is still killed. */
ct_subscriber ct_leak_check_detacher(void);

#endif
