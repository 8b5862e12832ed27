/* What is tried on each build. `flags` are its sanitizer flags. Run them in a scratch folder. */
#ifndef CT_TESTS_SANITIZERS_TRIALS_H
#define CT_TESTS_SANITIZERS_TRIALS_H

#include <stdbool.h>

/* Runs the program from host/ with both observers and several options. `with_leaks` adds the
 * leak tests, which are the slowest. */
void try_host(const char *host, const char *flags, bool with_leaks);

/* Each canary that the flags call for passes, and fails once its sanitizer is silenced. */
void try_canaries(const char *command, const char *flags);

/* Each of the others is skipped. */
void try_absent_canaries(const char *command, const char *flags);

#endif
