/* Which thread printed the marker of readiness. The last to write to our pipe need not be it:
 * another may have written since, and in a pipeline it is only the `tee` at the end. */
#ifndef CT_OBSERVE_PROGRAM_MARKER_WRITER_H
#define CT_OBSERVE_PROGRAM_MARKER_WRITER_H

#include "base/array.h"
#include "base/text.h"
#include "observe/threads.h"

enum { CT_LONGEST_MARKER_LINE = 16384 };

typedef struct {
    ino_t pipe;
    ct_text line; /* what has been written since the last line feed */
    pid_t latest; /* the last thread to write */
    pid_t writer; /* the first to write the marker, or 0 */
    bool is_read; /* as somebody's standard input */
} ct_heard_pipe;

typedef struct {
    CT_ARRAY(ct_heard_pipe) pipes;
    bool is_unreadable; /* some process's descriptors could not be looked at */
} ct_marker_writers;

/* At the entry of a system call. Returns the pipe that it writes to, or 0. */
ino_t ct_marker_writer_hear(ct_marker_writers *writers, pid_t thread, const ct_syscall *call,
                            const char *marker);

/* Who put the marker into this pipe, or upstream of it. Returns 0 if nobody has written to it. */
pid_t ct_marker_writer_find(const ct_marker_writers *writers, ct_threads *threads, ino_t pipe);

void ct_marker_writers_free(ct_marker_writers *writers);

#endif
