/* Saving the gcov counters of a child that has no tracer to do it. Both are async-signal-safe, and
 * do nothing in a traced child or a build without coverage. */
#ifndef CT_OBSERVE_CHILD_COVERAGE_H
#define CT_OBSERVE_CHILD_COVERAGE_H

/* Writes what has been counted since the last time. */
void ct_coverage_save_untraced(void);

/* The same, since a handler may call _exit. Only the first few times: a VM takes many faults. */
void ct_coverage_save_before_handler(void);

#endif
