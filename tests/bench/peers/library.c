#include "work.h"

#include <crashtest/crashtest.h>

#include <stdio.h>

static void body(void *unused) {
    (void)unused;
    crash();
}

int main(void) {
#ifdef BENCH_USE_AFTER_FREE
    const ct_clause clauses[] = {ct_sanitizer("heap-use-after-free"), ct_dies()};
#else
    const ct_clause clauses[] = {ct_signal(SIGSEGV), ct_dies()};
#endif
    for (int left = bench_count(); left > 0; left--) {
        ct_result *result = ct_run(body, NULL, clauses, 2);
        if (ct_result_verdict(result) != CT_PASS) {
            fprintf(stderr, "%s\n", ct_result_reason(result));
            return 1;
        }
        ct_result_free(result);
    }
    return 0;
}
