#include "checks/subject.h"

#include "inspect/signals.h"
#include "observe/child/child.h"
#include "observe/observe.h"

#include <crashtest/handlers.h>

#include <dlfcn.h>

static bool claim_nothing(int signo, siginfo_t *info, void *context) {
    (void)signo, (void)info, (void)context;
    return false;
}

/* What a runtime would do with the handlers library: step over divides, and pass on the rest. */
static void install_own_handlers(void) {
    int error = ct_altstack_install();
    error = error ? error : ct_div_install();
    for (size_t i = 0; i < CT_FAULT_SIGNAL_COUNT && !error; i++)
        error = ct_chain_install(ct_fault_signals[i], claim_nothing);
    if (error)
        ct_child_escape(strerror(error));
}

ct_installer ct_subject_load(const ct_subject *subject) {
    if (!subject->library)
        return install_own_handlers;
    void *library = dlopen(subject->library, RTLD_NOW | RTLD_GLOBAL);
    void *symbol = library ? dlsym(library, subject->symbol) : NULL;
    if (!symbol) {
        const char *message = dlerror();
        ct_child_escape(message ? message : "the symbol is NULL");
    }
    return (ct_installer)symbol;
}

bool ct_subject_is_loadable(const ct_subject *subject, int timeout_ms, ct_text *message) {
    if (!subject->library)
        return true;
    const ct_plan plan = {.timeout_ms = timeout_ms};
    ct_observation seen = {0};
    if (ct_observe_fork(&plan, &seen)) {
        ct_subject_load(subject);
        ct_child_return();
    }
    /* A library that crashes as it loads does exist, and each case will say what happened. */
    bool refused = seen.end.how == CT_END_ESCAPED;
    if (refused)
        ct_text_add_printable(message, seen.remark, strlen(seen.remark));
    ct_observation_free(&seen);
    return !refused;
}
