// Needs both libraries, and the ones that they load at run time.
#include <crashtest/crashers.h>
#include <crashtest/crashtest.h>
#include <crashtest/handlers.h>

#include <cstdio>

static void divide(void *) {
    ct_crash_int_div();
}

static void install(void *) {
    ct_div_install();
}

int main() {
    const ct_clause clauses[] = {ct_setup(install, nullptr), ct_signal(SIGFPE), ct_resumes(),
                                 ct_in_function("ct_crash_int_div"), ct_returns()};
    ct_result *result = ct_run(divide, nullptr, clauses, sizeof clauses / sizeof *clauses);
    std::puts(ct_result_reason(result));
    bool passed = ct_result_verdict(result) == CT_PASS;
    ct_result_free(result);
    return passed ? 0 : 1;
}
