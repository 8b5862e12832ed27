/* The judges that compare a subject in a hostile process with itself in a calm one. Each is given a
 * ct_comparison as `measured`. */
#ifndef CT_JUDGE_HOSTILE_H
#define CT_JUDGE_HOSTILE_H

#include "judge/judgement.h"
#include "judge/transcript.h"

enum { CT_REPORT_STREAMS = 2, CT_LONGEST_QUOTE = 60 };

#define CT_USES_NO_STREAM "the handler writes to neither stdout nor stderr"

/* The start of what an interrupted write left unwritten. */
typedef struct {
    char text[CT_LONGEST_QUOTE + 1];
    size_t size;
    bool was_partial; /* the write gave a short count, and not EINTR */
} ct_excerpt;

typedef struct {
    ct_transcript calm;
    ct_transcript hostile;
    bool took_place;   /* the run got as far as what was to be hostile in it */
    ct_end parent_end; /* forked-child: unknown if the parent lives on */
    int parent_signal; /* forked-child: a fault signal that the parent was sent */
    /* interrupted-write: */
    unsigned interruptions;
    ct_excerpt owed[CT_REPORT_STREAMS];
} ct_comparison;

ct_judge ct_judge_second_thread, ct_judge_nested_fault, ct_judge_bad_stack, ct_judge_stderr_broken,
    ct_judge_stderr_full, ct_judge_interrupted_write, ct_judge_forked_child, ct_judge_chain_leaves,
    ct_judge_chain_aborts;

#endif
