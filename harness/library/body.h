/* The child's side of a run: nothing that leaves the body may get back into the host's code. */
#ifndef CT_LIBRARY_BODY_H
#define CT_LIBRARY_BODY_H

#include "judge/clause_table.h"

/* This child goes the way to its body, and returns in place of it. The frames that it leaves on
 * that way may hold stale pointers, which would hide leaks that the real child shows. */
void ct_body_skip(void);

/* Runs the clauses' set-up functions, and tells the parent that the body comes next. */
void ct_body_prepare(ct_clauses clauses);

/* Calls a function, and ends the child if a longjmp or an exception leaves it. */
void ct_body_call(void (*function)(void *), void *arg);

/* Calls it from a frame whose personality routine is ct_body_personality. Unlike a cleanup
 * attribute, that needs no unwinder linked in. */
void ct_call_behind_barrier(void *arg, void (*function)(void *));
int ct_body_personality(int version, int actions, uint64_t language, void *exception, void *frame);

#endif
