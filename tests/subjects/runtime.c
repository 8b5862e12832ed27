/* A crash reporter made of the handlers library, as its documentation shows. */
#include "subjects/parts.h"

#include <crashtest/handlers.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void say(const char *line) {
    ct_report_write(STDERR_FILENO, line, strlen(line), 20);
}

static bool report(int signo, siginfo_t *info, void *context) {
    const delivery signal = {signo, info, .context = context};
    if (ct_report_begin() != 0)
        return false;
    say("crash report\n");
    say(ct_safe_fetch((void *)sp_of(&signal), 0) ? "1 frame\n" : "no frames\n");
    say("end of report\n");
    ct_report_end();
    return false;
}

/* The library's own claim on SIGSEGV takes the faults of the fetch, which this one declines. */
EXPORT void install(void) {
    if (ct_altstack_install() || ct_safe_install() || ct_chain_install(SIGSEGV, report) ||
        ct_chain_install(SIGILL, report))
        abort();
}
