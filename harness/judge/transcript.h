/* What a handler wrote after a fault, and whether one report came as far as another. */
#ifndef CT_JUDGE_TRANSCRIPT_H
#define CT_JUDGE_TRANSCRIPT_H

#include "observation/story.h"

enum { CT_TRANSCRIPT_TAIL = 16 * 1024 };

/* All zeroes is a handler that did nothing. */
typedef struct {
    /* By the thread that faulted: */
    unsigned calls;      /* system calls, up to the one that ends the process */
    unsigned writes;     /* those among them that wrote to stdout, stderr or a file */
    unsigned first_wait; /* the number of the first that wakes another thread or waits; or 0 */

    bool uses_streams; /* something reached stdout or stderr */
    ct_end end;
    size_t size;
    char text[CT_TRANSCRIPT_TAIL]; /* the end of the report, with no NUL after it */
} ct_transcript;

typedef struct {
    const char *start;
    size_t size; /* 0 for no line */
} ct_report_line;

void ct_transcript_add(ct_transcript *transcript, const char *bytes, size_t size);

typedef enum {
    CT_SAME_LENGTH, /* the last line must come, and as often as lines of its form did */
    CT_SAME_END,    /* it must come */
    CT_OTHER_FRAMES /* likewise, but a backtrace at the end does not count */
} ct_likeness;

/* The line that `reference` ends on, if `other` never got to it. Numbers and addresses may differ.
 */
ct_report_line ct_missing_end(const ct_transcript *reference, const ct_transcript *other,
                              ct_likeness likeness);

/* Drops the last lines that a second run, made just like the first, does not share. Returns whether
 * there were any. */
bool ct_drop_unsteady_end(ct_transcript *reference, const ct_transcript *again);

#endif
