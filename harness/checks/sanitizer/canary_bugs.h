/* One deliberate bug for each canary. Unlike the rest of the harness, these get every sanitizer of
 * the build. */
#ifndef CT_CHECKS_SANITIZER_CANARY_BUGS_H
#define CT_CHECKS_SANITIZER_CANARY_BUGS_H

void ct_bug_heap_overflow(void);
void ct_bug_use_after_free(void);
void ct_bug_leak(void);
void ct_bug_signed_overflow(void);
void ct_bug_divide_by_zero(void);
void ct_bug_data_race(void);
void ct_bug_uninitialised_read(void);

#endif
