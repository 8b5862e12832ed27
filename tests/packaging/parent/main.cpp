// Needs both libraries, and the ones that they load at run time.
#include <crashtest/crashtest.h>
#include <crashtest/handlers.h>

#include <cstdio>

// The library has a function of this name inside.
extern "C" int ct_now() {
    return 0;
}

static void fetch(void *) {
    ct_safe_fetch(nullptr, 0);
}

static void install(void *) {
    ct_safe_install();
}

int main() {
    const ct_clause clauses[] = {ct_setup(install, nullptr), ct_signal(SIGSEGV),
                                 ct_in_function("ct_load_word"), ct_returns()};
    ct_result *result = ct_run(fetch, nullptr, clauses, sizeof clauses / sizeof *clauses);
    std::puts(ct_result_reason(result));
    bool passed = ct_result_verdict(result) == CT_PASS;
    ct_result_free(result);
    return passed ? 0 : 1;
}
