/* Tries a signal at about BENCH_COUNT points, and prints how many they were. */
#include "work.h"

#include <crashtest/crashtest.h>

#include <stdio.h>
#include <string.h>

static volatile int ticks;

static void tick(int signo) {
    (void)signo;
}

static void body(void *rounds) {
    for (int left = *(int *)rounds; left > 0; left--)
        ticks++;
}

int main(void) {
    enum { POINTS_A_ROUND = 5 };
    int rounds = bench_count() / POINTS_A_ROUND;
    const ct_clause clauses[] = {ct_returns(), ct_keep_handlers(), ct_interrupt(SIGPROF)};
    (void)crash;
    (void)signal(SIGPROF, tick);
    ct_result *result = ct_run(body, &rounds, clauses, 3);
    const char *reason = ct_result_reason(result);
    if (ct_result_verdict(result) != CT_PASS) {
        fprintf(stderr, "%s\n", reason);
        return 1;
    }
    printf("%ld\n", strtol(strpbrk(reason, "123456789"), NULL, 10));
    ct_result_free(result);
    return 0;
}
