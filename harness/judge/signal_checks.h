/* The judges of the checks of signal handlers. The standing rules have held, and unless it says
 * otherwise there, a fault has arrived as promised. Where a judge needs more than the observation,
 * the comment names the type of `measured`. */
#ifndef CT_JUDGE_SIGNAL_CHECKS_H
#define CT_JUDGE_SIGNAL_CHECKS_H

#include "judge/judgement.h"
#include "observation/copy_log.h"

ct_judge ct_judge_crasher;

/* Chaining. The reference is what the kernel would have done with the previous action. */
ct_judge ct_judge_chain_siginfo, ct_judge_chain_plain, ct_judge_chain_default,
    ct_judge_chain_ignore, ct_judge_chain_resethand, ct_judge_keeps_siginfo, ct_judge_sent;
ct_judge ct_judge_chain_mask; /* uint64_t: the mask that the kernel would have given it */

/* bool: the handler crashes after one install too. */
ct_judge ct_judge_reinstall;

/* A real fault that came of handling the first, other than that fault again; or NULL. */
const ct_fault *ct_crash_of_handler(const ct_observation *seen);

typedef struct {
    bool is_output_closed;
    bool has_returned;
    int before;
    int after;
} ct_errno_measure;

ct_judge ct_judge_errno; /* ct_errno_measure */
ct_judge ct_judge_recovers_twice;

/* For these two, no fault was promised. */
ct_judge ct_judge_two_threads, ct_judge_heap_locked;

typedef struct {
    size_t size;         /* of the subject's alternate stack, or 0 if it has none */
    size_t kernel_frame; /* the most that the kernel's part may take */
    size_t used;         /* the most by the handler itself */
    bool was_entered;    /* the handler ran on it */
} ct_stack_measure;

ct_judge ct_judge_overflow_handled;
ct_judge ct_judge_altstack_size; /* ct_stack_measure */

ct_judge ct_judge_safe_calls; /* size_t: how many unsafe functions were watched */

typedef struct {
    const char *summary;
    const char *dump; /* what crashtest's own handler prints */
    size_t dumps;     /* how many times */
    bool may_end;     /* another handler may end the process, and then shows nothing */
} ct_sigusr2_expectation;

ct_judge ct_judge_sigusr2; /* ct_sigusr2_expectation; no fault was promised */

/* These have a ct_copy_log, and no fault was promised. For the second there must be a SIGBUS. */
ct_judge ct_judge_copies, ct_judge_truncated_copies;

/* Begins the reason for a failure with the copy that was under way. */
void ct_name_failed_copy(const ct_copy_log *log, ct_judgement *judgement);

#endif
