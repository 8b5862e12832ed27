/* An empty working folder for one test. */
#ifndef CT_TESTS_SUPPORT_SCRATCH_H
#define CT_TESTS_SUPPORT_SCRATCH_H

#include <stddef.h>

#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

int scratch_enter(void **state);
int scratch_leave(void **state);

/* How many entries the working folder has, hidden ones too. */
size_t scratch_count(void);

void write_file(const char *path, const char *text);

/* The caller frees the text. */
char *read_file(const char *path);

#endif
