/* The memory that a child shares with its parent. It outlives anything that the child does to its
 * descriptors, but a wild write can reach it, so the parent trusts no length in it. */
#ifndef CT_OBSERVE_MAILBOX_H
#define CT_OBSERVE_MAILBOX_H

#include "observation/observation.h"

#include <stdatomic.h>
#include <sys/types.h>

/* Values that stray bytes are unlikely to form. */
enum { CT_MARK_SET = 0x6374c0de };

typedef enum {
    CT_BELL_NONE,
    CT_BELL_READY,
} ct_bell;

typedef struct {
    atomic_int gate; /* a futex; the parent sets it once it is watching */
    atomic_int ready;
    atomic_int returned;
    atomic_int escaped;
    /* A child calls its tracer by setting these and sending itself SIGSTOP, which nothing blocks.
     */
    atomic_int ringer;
    atomic_int bell;
    ct_crash_note note;
    ct_child_report facts;
    char remark[512];
} ct_mailbox;

#endif
