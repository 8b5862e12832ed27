/* Usage: stray [LIBRARY]. Prints the reason for an overflow and an abort, which are this program's
 * own, or those of a library built from this file that the set-up loads. */
#include <crashtest/crashtest.h>

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void overflow_and_abort(void);

static volatile int largest = INT_MAX;
static void (*bug)(void) = overflow_and_abort;

void overflow_and_abort(void) {
    largest = largest + 1;
    abort();
}

static void load(void *library) {
    if (library)
        bug = (void (*)(void))dlsym(dlopen(library, RTLD_LAZY), "overflow_and_abort");
}

static void body(void *unused) {
    (void)unused;
    if (getenv("STRAY_CLOSES_STDERR"))
        close(STDERR_FILENO);
    if (getenv("STRAY_LOADS"))
        load(getenv("STRAY_LOADS"));
    bug();
}

int main(int count, char **words) {
    const ct_clause clauses[] = {ct_setup(load, count > 1 ? words[1] : NULL), ct_signal(SIGABRT)};
    ct_result *result = ct_run(body, NULL, clauses, 2);
    puts(ct_result_reason(result));
    ct_result_free(result);
    return 0;
}
