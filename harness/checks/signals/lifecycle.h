/* Checks of what becomes of handlers over a process's life: new threads, uninstalling, unloading.
 */
#ifndef CT_CHECKS_SIGNALS_LIFECYCLE_H
#define CT_CHECKS_SIGNALS_LIFECYCLE_H

#include "checks/signals/checks.h"
#include "judge/lifecycle.h"

ct_series ct_check_fresh_thread, ct_check_thread_masks, ct_check_thread_stacks, ct_check_uninstall;

/* With no signal under test, it is about those that are no faults. */
ct_series ct_check_after_dlclose;

#endif
