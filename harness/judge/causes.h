/* Why a handler failed a check. A judge names the cause, and an audit shows each cause once. */
#ifndef CT_JUDGE_CAUSES_H
#define CT_JUDGE_CAUSES_H

/* Worst first. A hazard needs bad luck outside the process.
 * A difference from what the kernel would have done may be by design. */
typedef enum { CT_RANK_DEFECT, CT_RANK_HAZARD, CT_RANK_DIFFERENCE } ct_rank;

/* Within a rank, findings come in this order. */
typedef enum {
    CT_CAUSE_UNNAMED,
    /* It hangs. */
    CT_CAUSE_HANG,
    CT_CAUSE_FAULT_LOOP,
    CT_CAUSE_HEAP_LOCKED,
    CT_CAUSE_TWO_THREADS,
    CT_CAUSE_NESTED_FAULT,
    CT_CAUSE_FORKED_CHILD,
    CT_CAUSE_CHAIN_LEAVES,
    CT_CAUSE_UNDER_SIG_IGN,
    /* It loses its report. */
    CT_CAUSE_NOT_INSTALLED,
    CT_CAUSE_OWN_FAULT,
    CT_CAUSE_RECURSION,
    CT_CAUSE_OVERFLOWS,
    CT_CAUSE_SMALL_STACK,
    CT_CAUSE_NO_STACK,
    CT_CAUSE_THREAD_MASKS,
    CT_CAUSE_SHARED_STACK,
    CT_CAUSE_FREED_STACK,
    CT_CAUSE_SECOND_THREAD,
    CT_CAUSE_BAD_STACK,
    CT_CAUSE_STDERR_BROKEN,
    CT_CAUSE_AFTER_OVERFLOW,
    CT_CAUSE_AFTER_MISALIGNMENT,
    CT_CAUSE_CALLS_SIG_DFL,
    CT_CAUSE_FLAGS_FIRST,
    CT_CAUSE_REINSTALL,
    CT_CAUSE_INSTALL_RACE,
    /* It corrupts state. */
    CT_CAUSE_WILD_JUMP,
    CT_CAUSE_WILD_RESUME,
    CT_CAUSE_MOVES_SENT,
    CT_CAUSE_REGISTERS,
    CT_CAUSE_ERRNO,
    CT_CAUSE_SANITIZER,
    CT_CAUSE_BAD_ARGUMENTS,
    CT_CAUSE_RECOVERS_ONCE,
    CT_CAUSE_UNSAFE_CALLS,
    CT_CAUSE_FRESH_THREAD,
    CT_CAUSE_INTERRUPTS,
    CT_CAUSE_REAPS_ANY,
    CT_CAUSE_NOT_RESTORED,
    CT_CAUSE_REMOVES_LATER,
    CT_CAUSE_DANGLING,
    CT_CAUSE_OTHER_FAULT,
    /* It is at the mercy of others. */
    CT_CAUSE_STDERR_FULL,
    CT_CAUSE_INTERRUPTED_WRITE,
    CT_CAUSE_LATE_TICK,
    /* It differs from the kernel. */
    CT_CAUSE_SWALLOWS,
    CT_CAUSE_SWALLOWS_IGNORED,
    CT_CAUSE_NEVER_CHAINS,
    CT_CAUSE_NEVER_CHAINS_PLAIN,
    CT_CAUSE_CHAINS_TWICE,
    CT_CAUSE_OTHER_DEATH,
    CT_CAUSE_LOSES_SIGINFO,
    CT_CAUSE_CHAINS_OTHER_SIGINFO,
    CT_CAUSE_MASK,
    CT_CAUSE_RESETHAND,
    CT_CAUSE_COUNT
} ct_cause;

typedef struct {
    const char *id; /* in JSON, so it never changes */
    ct_rank rank;
    const char *title;
    const char *remedy;
} ct_cause_row;

/* The row of CT_CAUSE_UNNAMED is all zeroes: such a failure is a defect, named for its check. */
extern const ct_cause_row ct_causes[CT_CAUSE_COUNT];

const char *ct_rank_name(ct_rank rank);

#endif
