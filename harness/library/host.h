/* What the host's own state has to do with a verdict. */
#ifndef CT_LIBRARY_HOST_H
#define CT_LIBRARY_HOST_H

#include "observe/observe.h"

/* A stale pointer in the frames to come would hide one of the host's leaks from a copy of it. */
void ct_wipe_unused_stack(void);

/* Drops a report of leaks if a child that runs no body leaks as much. Returns true in such a
 * child. */
bool ct_discount_inherited_leaks(const ct_plan *plan, ct_observation *seen);

/* cmocka's fault handler allocates, and so does reading its message. Drops TSan's reports of that,
 * but not those of a handler that ran before it. */
void ct_discount_cmockas_handler(ct_observation *seen);

/* In the child of a host with threads, TSan checks nothing. A child with one thread has no race,
 * so that matters where a finding is expected, or where TSan lets the child start more. */
void ct_note_idle_tsan(bool expects_finding, ct_observation *seen);

/* Does so, if the run may have failed for lack of the host's threads. */
void ct_suggest_reexec(const ct_observation *seen, bool is_gtest, ct_text *reason);

/* Says so, if the host has a handler of its own for the signal. */
void ct_mention_dropped_handler(ct_observation *seen, int signo, ct_text *reason);

/* Bazel takes this file's removal for the end of the tests. A child may run the code that removes
 * it, so it is put back if it was there before. The first gives its path then, or NULL. */
const char *ct_premature_exit_file(void);
void ct_restore_premature_exit_file(const char *path);

#endif
