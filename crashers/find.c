/* Looks crashers up in this processor's catalogue. */
#include "crashers/catalogue.h"

#include <string.h>

const ct_crasher *ct_crasher_find(const char *name) {
    for (size_t i = 0; i < ct_crasher_count; i++) {
        if (strcmp(ct_crashers[i].name, name) == 0)
            return &ct_crashers[i];
    }
    return NULL;
}
