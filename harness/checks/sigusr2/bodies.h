/* What the children of --mode=sigusr2 do. */
#ifndef CT_CHECKS_SIGUSR2_BODIES_H
#define CT_CHECKS_SIGUSR2_BODIES_H

#include "run/trial.h"

enum { CT_DUMPS_WHILE_ALLOCATING = 32 };

extern const char ct_expected_dump[];

/* For install_built_in: registers some counters, and has SIGUSR2 dump them. */
void ct_usr2_install_on_stdout(void);
void ct_usr2_install_on_pipe(void);

/* For set_up. A subject that blocks the signal takes it with sigwait or the like, and so does not
 * count as having a handler. */
void ct_usr2_note_blocking(const ct_trial *trial);
void ct_usr2_start_allocators(const ct_trial *trial);
void ct_usr2_start_interrupter(const ct_trial *trial);

/* For body. Each escapes with the reason if the handler does not do its part. */
void ct_usr2_once(const ct_trial *trial);
void ct_usr2_while_allocating(const ct_trial *trial);
void ct_usr2_during_read(const ct_trial *trial);
void ct_usr2_over_previous(const ct_trial *trial);

/* For previous. */
extern const struct sigaction ct_usr2_previous_with_info, ct_usr2_previous_plain;

#endif
