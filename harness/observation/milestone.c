#include "observation/milestone.h"

#include <string.h>
#include <strings.h>

const char *ct_ready_kind_name(ct_ready_kind kind) {
    static const char *const names[] = {"quiet", "stdout", "stderr", "symbol", ""};
    return names[kind];
}

bool ct_milestone_parse(const char *value, ct_ready_kind *kind, const char **text) {
    size_t length = strcspn(value, ":");
    *text = value[length] ? value + length + 1 : NULL;
    for (*kind = CT_READY_QUIET; *kind <= CT_READY_SYMBOL; ++*kind) {
        const char *name = ct_ready_kind_name(*kind);
        if (strlen(name) == length && strncasecmp(value, name, length) == 0)
            return *kind == CT_READY_QUIET ? !*text : *text && **text;
    }
    return false;
}
