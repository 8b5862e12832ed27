/* POSIX extended regular expressions over any bytes, whatever the host's locale. */
#ifndef CT_INSPECT_PATTERN_H
#define CT_INSPECT_PATTERN_H

#include "base/text.h"

/* Returns false, and adds the cause to `why`, if the expression is malformed, or would be misread,
 * as one of another dialect or one that matches anything by mistake. */
bool ct_pattern_is_valid(const char *pattern, ct_text *why);

/* Of one that is not valid: whether it is well formed all the same. */
bool ct_pattern_is_misleading(const char *pattern);

typedef enum { CT_MATCH_FAILED = -1 /* out of memory or time */, CT_NO_MATCH, CT_MATCH } ct_match;

/* Looks for a match within a line, or within the whole. None spans a NUL. A NUL follows `bytes`.
 * The pattern must be valid. Without a back-reference, the time is linear in `size`. */
ct_match ct_pattern_search(const char *pattern, const char *bytes, size_t size);

/* Gives the calling thread's later searches this much processor time in all, but at least 0.5 s.
 * They also give up once `cancel_fd`, which may be NULL, hangs up. */
void ct_pattern_limit(int timeout_ms, const int *cancel_fd);

#endif
