/* System call filters for a test's child. Each skips the test where seccomp is missing. */
#ifndef CT_TESTS_HANDLERS_SECCOMP_H
#define CT_TESTS_HANDLERS_SECCOMP_H

/* Gives the system call `number` the SECCOMP_RET_ value `verdict`. */
void ct_filter_system_call(unsigned number, unsigned verdict);

/* Makes every system call fatal, but for returning from a handler and exiting. */
void ct_forbid_system_calls(void);

#endif
