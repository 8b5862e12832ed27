/* Each runs the tests of one file, and returns how many failed. */
#ifndef CT_TESTS_LIBRARY_GROUPS_H
#define CT_TESTS_LIBRARY_GROUPS_H

int test_accessors(void);
int test_adapter(void);
int test_clauses(void);
int test_escapes(void);
int test_explanation(void);
int test_handlers(void);
int test_heavy(void);
int test_host(void);
int test_jumps(void);
int test_misuse(void);
int test_output(void);
int test_patience(void);
int test_processes(void);
int test_rival(void);
int test_steering(void);

/* Tests that fail or skip on purpose. test_adapter runs them, and reads their report. */
int run_specimens(void);

#endif
