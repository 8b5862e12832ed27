#include "work.h"

#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <signal.h>

enum { MOST = 4096 };

ParameterizedTestParameters(bench, crashes) {
    static int unused[MOST];
    return cr_make_param_array(int, unused, bench_count() < MOST ? bench_count() : MOST);
}

ParameterizedTest(int *unused, bench, crashes, .signal = SIGSEGV) {
    (void)unused;
    crash();
}
