/* The memory that a child shares with its parent. It outlives anything that the child does to its
 * descriptors, but a wild write can reach it, so the parent trusts no length in it. */
#ifndef CT_OBSERVE_MAILBOX_H
#define CT_OBSERVE_MAILBOX_H

#include "arch/registers.h"
#include "observation/observation.h"

#include <signal.h>
#include <stdatomic.h>

/* A value that stray bytes are unlikely to form. */
enum { CT_MARK_SET = 0x6374c0de };

/* A child calls its tracer by sending itself SIGSTOP, which nothing blocks, with one of these as
 * the signal's value. */
typedef enum {
    CT_BELL_READY = CT_MARK_SET + 1,
    CT_BELL_LEAK_CHECK, /* LeakSanitizer is about to run, and cannot under a tracer */
    CT_BELL_RETURN,     /* the tracer's own, which it sends as CT_SIGNAL_RETURN */
    CT_BELL_LIMIT,
} ct_bell;

/* SIGRTMAX, which programs are least likely to use. */
enum { CT_SIGNAL_RETURN = 64 };

/* What the recorder tells the parent. The thread waits until the parent has taken it. */
typedef struct {
    atomic_int state; /* a futex: one of CT_RECORD_* */
    ct_event_kind kind;
    pid_t thread;
    siginfo_t info;
    ct_registers registers;
    uintptr_t context;
    uintptr_t handler;
} ct_record;

enum { CT_RECORD_FREE, CT_RECORD_WRITING, CT_RECORD_POSTED };

/* From the subreaper, if there is one. */
typedef struct {
    atomic_int child; /* a futex: its process id, or minus the errno value of fork */
    atomic_int ended;
    int status;
    int ran_others; /* the child executed a program, or waited for a process that may have */
    int orphan_ran_a_program;
    unsigned leak_check_seconds; /* from the parent: it wants `leaks`, within this time */
    ct_leaks leaks;
} ct_subreaper_news;

enum { CT_GATE_CLOSED, CT_GATE_TRACED, CT_GATE_RECORDED };

typedef struct {
    atomic_int gate; /* a futex; the parent opens it once it is watching */
    atomic_int ready;
    atomic_int returned;
    atomic_int escaped;
    atomic_uint is_marking; /* CT_MARK_SET is added while a process marks how its body ended */
    atomic_int sanitizer_died;
    atomic_int report_was_lost;
    atomic_int reports_on_stderr; /* some sanitizer could not be redirected */
    atomic_int reports_descriptor;
    atomic_int pipe_was_closed;
    atomic_int stderr_was_replaced;
    atomic_int ubsan_marks; /* counted once the pipe was closed */
    atomic_int exited;      /* through exit, and not _exit */
    int exit_status;
    int waited_for_none;         /* until the leak check, which has a process of its own */
    atomic_int chose_its_signal; /* the fatal one, in ct_child_die_by */
    atomic_int displaced;        /* a handler of the recorder's has been replaced */
    atomic_int was_chained_to;   /* and its replacement called it, where there was no handler */
    ct_subreaper_news subreaper;
    uintptr_t coverage_stack_top; /* where the tracer may have the counters written */
    ct_record record;
    ct_crash_note note;
    ct_child_report facts;
    char remark[CT_REMARK_SIZE];
} ct_mailbox;

#endif
