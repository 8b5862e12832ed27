/* Built with no unwind data, as generated code is. */
#include "verdicts/subjects/steps.h"

#include <alloca.h>
#include <unistd.h>

ON_FAULT(bare_handler) {
    const char *volatile name = NULL;
    _exit(*name);
}

/* The hole is never written, so an earlier handler's frame stays whole inside it. */
FRAME void call_from_deep_bare_code(step *next) {
    void *volatile hole = alloca(STACK_SIZE);
    next();
    (void)hole;
}
