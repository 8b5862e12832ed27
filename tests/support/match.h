/* Assertions on text, by POSIX extended expressions. A dot matches a line feed too. */
#ifndef CT_TESTS_SUPPORT_MATCH_H
#define CT_TESTS_SUPPORT_MATCH_H

#include <stdbool.h>

#define assert_matches(text, pattern) check_match(text, pattern, true, __FILE__, __LINE__)
#define assert_no_match(text, pattern) check_match(text, pattern, false, __FILE__, __LINE__)

void check_match(const char *text, const char *pattern, bool wanted, const char *file, int line);

#endif
