#include "report/releases.h"

#include "base/array.h"

#include <ctype.h>
#include <fnmatch.h>

enum { ON_ANY = CT_ON_OWN_HANDLERS | CT_ON_LIBRARY | CT_ON_PROGRAM };

/* Whoever adds a case, or lets one run on another kind of subject, raises the project's version and
 * adds a row. */
static const struct {
    const char *version;
    const char *cases; /* a glob */
    unsigned subjects;
} additions[] = {
    {"0.1.0", "*", ON_ANY},
    {"0.2.0", "*/fresh-thread", ON_ANY},
    {"0.2.0", "*/thread-masks", ON_ANY},
    {"0.2.0", "*/thread-stacks", ON_ANY},
    {"0.2.0", "*/uninstall", ON_ANY},
    {"0.2.0", "*/after-dlclose", ON_ANY},
    {"0.2.0", "async/*", ON_ANY},
    {"0.2.0", "*/chain-leaves", ON_ANY},
    {"0.2.0", "*/second-thread", ON_ANY},
    {"0.2.0", "*/nested-fault", ON_ANY},
    {"0.2.0", "*/bad-stack", ON_ANY},
    {"0.2.0", "*/stderr-broken", ON_ANY},
    {"0.2.0", "*/stderr-full", ON_ANY},
    {"0.2.0", "*/interrupted-write", ON_ANY},
    {"0.2.0", "*/forked-child", ON_ANY},
    {"0.2.0", "*/errno", CT_ON_PROGRAM},
    {"0.2.0", "*/install-race", ON_ANY},
    {"0.2.0", "*/two-threads", CT_ON_PROGRAM},
    {"0.2.0", "sigfpe/advance", CT_ON_PROGRAM},
    {"0.2.0", "sigfpe/registers", CT_ON_PROGRAM},
    {"0.2.0", "sigsegv/heap-locked", CT_ON_PROGRAM},
    {"0.2.0", "sigsegv/altstack-size", CT_ON_PROGRAM},
    {"0.2.0", "sigsegv/pkey", CT_ON_PROGRAM},
    {"0.2.0", "sigsegv/thread-stack-overflow", CT_ON_PROGRAM},
    {"0.2.0", "sigabrt/assert", CT_ON_PROGRAM},
    {"0.2.0", "sigabrt/double-free", CT_ON_PROGRAM},
    {"0.2.0", "sigabrt/stack-smash", CT_ON_PROGRAM},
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
