/* Claims that a body dies of a finding, which ASAN_OPTIONS may let it outlive. Prints the reason,
 * and exits with the verdict. */
#include <crashtest/crashtest.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void leave_quietly(int signo) {
    (void)signo;
    _exit(0);
}

static void overflow(void *unused) {
    (void)unused;
    (void)signal(SIGABRT, leave_quietly);
    char *volatile block = malloc(8);
    ((volatile char *)block)[8] = 1;
    free(block);
}

int main(void) {
    /* ASan has read it by now. */
    unsetenv("ASAN_OPTIONS");
    const ct_clause clauses[] = {ct_sanitizer("heap-buffer-overflow"), ct_dies()};
    ct_result *result = ct_run(overflow, NULL, clauses, 2);
    puts(ct_result_reason(result));
    int status = (int)ct_result_verdict(result);
    ct_result_free(result);
    return status;
}
