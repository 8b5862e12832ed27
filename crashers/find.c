/* Looks crashers up in this processor's catalogue. */
#include "crashers/catalogue.h"

#include <string.h>

const ct_crasher *ct_crasher_find(const char *name) {
    for (const ct_crasher *crasher = ct_crashers; crasher->name; crasher++)
        if (strcmp(crasher->name, name) == 0)
            return crasher;
    return NULL;
}

const char *ct_crasher_obstacle(const ct_crasher *crasher) {
    return crasher && crasher->obstacle ? crasher->obstacle() : NULL;
}
