#include <crashtest/crashtest.h>

#include <stdio.h>
#include <string.h>

static void body(void *nowhere) {
    *(volatile int *)nowhere = 1;
}

int main(int count, char **arguments) {
    const ct_clause clauses[] = {ct_signal(SIGSEGV), ct_timeout_ms(500), ct_reexec()};
    ct_result *result = ct_run(body, NULL, clauses, strcmp(arguments[count - 1], "fork") ? 3 : 2);
    printf("verdict %d\n%s\n", ct_result_verdict(result), ct_result_reason(result));
}
