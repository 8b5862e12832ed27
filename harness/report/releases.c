#include "report/releases.h"

#include "base/array.h"

#include <ctype.h>
#include <fnmatch.h>

enum { ON_ANY = CT_ON_OWN_HANDLERS | CT_ON_LIBRARY | CT_ON_PROGRAM };

/* Whoever adds a case, or lets one run on another kind of subject, raises the project's version and
 * adds a row such as {"0.2.0", "sigsegv/errno", CT_ON_PROGRAM}. */
static const struct {
    const char *version;
    const char *cases; /* a glob */
    unsigned subjects;
} additions[] = {
    {"0.1.0", "*", ON_ANY},
};

bool ct_case_is_newer_than(const char *version, const char *name, ct_subject_kind subject) {
    if (!version || !isdigit((unsigned char)*version))
        version = additions[0].version;
    for (size_t i = 0; i < CT_COUNT(additions); i++)
        if (strverscmp(version, additions[i].version) < 0 && (additions[i].subjects & subject) &&
            fnmatch(additions[i].cases, name, 0) == 0)
            return true;
    return false;
}
