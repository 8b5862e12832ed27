/* POSIX extended regular expressions over any bytes, whatever the host's locale. */
#ifndef CT_INSPECT_PATTERN_H
#define CT_INSPECT_PATTERN_H

#include "base/text.h"

/* Returns false, and adds the cause to `why`, if the expression is malformed. */
bool ct_pattern_is_valid(const char *pattern, ct_text *why);

typedef enum { CT_NO_MATCH, CT_MATCH, CT_MATCH_FAILED /* for lack of memory */ } ct_match;

/* Looks for a match within a line, or within the whole. None spans a NUL. A NUL follows `bytes`. */
ct_match ct_pattern_search(const char *pattern, const char *bytes, size_t size);

#endif
