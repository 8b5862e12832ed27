/* The child's side of --mode=sigusr2. A scenario that sees the subject go wrong ends the child with
 * ct_child_escape; the dumps go to stdout, for the parent to compare. */
#ifndef CT_CHECKS_COUNTERS_CHILD_H
#define CT_CHECKS_COUNTERS_CHILD_H

#include "checks/case.h"

/* What each dump of the project's own counters must be. */
extern const char ct_expected_dump[];

enum { CT_DUMPS_WHILE_ALLOCATING = 32 };

/* Each installs the subject, says that it is ready, and returns if nothing went wrong. */
typedef void ct_usr2_scenario(const ct_subject *subject);

ct_usr2_scenario ct_usr2_once, ct_usr2_while_allocating, ct_usr2_during_read, ct_usr2_over_siginfo,
    ct_usr2_over_plain;

#endif
