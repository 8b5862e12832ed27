/* One death test. Usage: death_test SETUP BODY OPTION...
 * It takes the options of `run`, prints the reason's first line, and exits as the command would. */
#include "verdicts/subjects/steps.h"

#include <crashtest/crashtest.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *after(const char *option, const char *prefix) {
    return strncmp(option, prefix, strlen(prefix)) == 0 ? option + strlen(prefix) : NULL;
}

static int signal_named(const char *name) {
    for (int signo = 1; signo <= SIGSYS; signo++)
        if (strcmp(sigabbrev_np(signo), name) == 0)
            return signo;
    abort();
}

static ct_clause clause_for(const char *option) {
    const char *value = NULL;
    if (after(option, "--expect-death"))
        return ct_dies();
    if (after(option, "--expect-return"))
        return ct_returns();
    if ((value = after(option, "--expect-function=")))
        return ct_in_function(value);
    if ((value = after(option, "--expect-exit=")))
        return ct_exits((int)strtol(value, NULL, 10));
    if ((value = after(option, "--expect-signal=SIG")))
        return ct_signal(signal_named(value));
    if ((value = after(option, "--expect-killed-by=SIG")))
        return ct_killed_by(signal_named(value));
    abort();
}

static void take(void *step) {
    ((void (*)(void))step)();
}

int main(int argc, char **argv) {
    static const int statuses[] = {[CT_PASS] = 0, [CT_FAIL] = 1, [CT_SKIP] = 77, [CT_ERROR] = 3};
    ct_clause clauses[argc];
    size_t count = 0;
    clauses[count++] = ct_setup(take, (void *)step_named(argv[1]));
    clauses[count++] = ct_timeout_ms(60 * 1000);
    for (int i = 3; i < argc; i++)
        clauses[count++] = clause_for(argv[i]);
    /* `run` judges the fault that led to the end. */
    if (after(argv[3], "--expect-function=") || after(argv[3], "--expect-signal="))
        clauses[count++] = ct_last_fault();

    ct_result *result = ct_run(take, (void *)step_named(argv[2]), clauses, count);
    const char *reason = ct_result_reason(result);
    printf("%.*s", (int)strcspn(reason, "\n"), reason);
    int status = statuses[ct_result_verdict(result)];
    ct_result_free(result);
    return status;
}
