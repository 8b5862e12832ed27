/* Which release first ran each built-in case, so that an older baseline is not blamed for it. */
#ifndef CT_REPORT_RELEASES_H
#define CT_REPORT_RELEASES_H

#include <stdbool.h>

typedef enum { CT_ON_OWN_HANDLERS = 1, CT_ON_LIBRARY = 2, CT_ON_PROGRAM = 4 } ct_subject_kind;

/* Whether `version` lacked the case, or could not run it on such a subject. A version that is NULL,
 * or no number, is the first. */
bool ct_case_is_newer_than(const char *version, const char *name, ct_subject_kind subject);

#endif
