/* Makes a child's sanitizers report to its parent. */
#ifndef CT_OBSERVE_CHILD_SANITIZERS_H
#define CT_OBSERVE_CHILD_SANITIZERS_H

#include "observe/capture.h"

/* Reports get a pipe of their own, so that neither log_path, nor what the body does with stderr,
 * nor what it prints there, can hide a finding or fake one. */
void ct_sanitizers_redirect(const ct_capture *capture, pid_t pipe_owner);

/* The parent asks the first, so that few children need the second. */
bool ct_sanitizers_have_log_paths(void);
void ct_sanitizers_override_log_paths(void);

/* The first makes sure that the report reaches the pipe, and the second says so if it did not. Both
 * are async-signal-safe. */
void ct_sanitizers_before_report(void);
void ct_sanitizers_after_report(void);

void ct_sanitizers_ready(void);
void ct_sanitizers_after_return(void);
void ct_sanitizers_before_exit(void);

#endif
