/* Matching by TRE, which takes linear time and can be stopped. The pattern has no back-reference.
 * It has a file of its own because its header and libc's define the same names. */
#ifndef CT_INSPECT_PATTERN_TRE_H
#define CT_INSPECT_PATTERN_TRE_H

#include <stdbool.h>

/* Returns NULL if TRE cannot be loaded, or cannot compile the pattern. */
void *ct_tre_compile(const char *pattern, bool by_line);
void ct_tre_free(void *compiled);

/* Searches one string. Returns 1 for a match, 0 for none, or -1 if it failed or had to stop. */
int ct_tre_execute(void *compiled, const char *text, bool begins_line, bool ends_line,
                   bool (*must_stop)(void));

#endif
