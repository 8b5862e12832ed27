/* Runs in which the host is out of memory, descriptors or processes. This program replaces malloc
 * and fork, so it is not built with a sanitizer that does. */
#include "library/bodies.h"
#include "library/expect.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
pid_t __fork(void);
/* NOLINTEND(bugprone-reserved-identifier) */

static struct {
    long countdown; /* the allocation that brings it to 0 fails */
    bool lasts;     /* and so do all after it */
    bool has_struck;
} shortage;

static long blocks;
static int forks_until_failure;

/* Other libraries do not all survive a refusal. The library looks for room before it calls them,
 * which only a real shortage can test. */
static bool is_in_the_library(void *caller) {
    Dl_info found;
    return dladdr(caller, &found) && (strstr(found.dli_fname, "/libcrashtest.so") ||
                                      (found.dli_sname && strstr(found.dli_sname, "strndup")));
}

static bool is_refused(void *caller) {
    if (!(shortage.countdown || shortage.lasts) || !is_in_the_library(caller))
        return false;
    if (!(shortage.countdown > 0 && --shortage.countdown == 0) &&
        !(shortage.lasts && shortage.has_struck))
        return false;
    shortage.has_struck = true;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block) {
    blocks += block != NULL;
    return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t size) {
    return is_refused(__builtin_return_address(0)) ? NULL : counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size) {
    return is_refused(__builtin_return_address(0)) ? NULL : counted(__libc_calloc(count, size));
}

void *realloc(void *block, size_t size) {
    if (is_refused(__builtin_return_address(0)))
        return NULL;
    return block ? __libc_realloc(block, size) : counted(__libc_malloc(size));
}

void free(void *block) {
    blocks -= block != NULL;
    __libc_free(block);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

pid_t fork(void) {
    if (forks_until_failure > 0 && --forks_until_failure == 0) {
        errno = EAGAIN;
        return -1;
    }
    pid_t child = __fork();
    if (child == 0)
        shortage.countdown = shortage.lasts = 0;
    return child;
}

static void speak_and_crash(void *unused) {
    printf("last words\n");
    divide_by_zero(NULL);
    write_null(NULL);
}

/* Returns false once a run needs fewer allocations than that. */
static bool run_short_at(long allocation, bool lasts, ct_verdict verdict, const ct_clause *clauses,
                         size_t count) {
    shortage.has_struck = false;
    shortage.lasts = lasts;
    shortage.countdown = allocation;
    ct_result *result = ct_run(speak_and_crash, NULL, clauses, count);
    shortage.countdown = shortage.lasts = 0;
    if (shortage.has_struck && ct_result_verdict(result) != verdict)
        assert_result(result, CT_ERROR, "[Mm]emory");
    else
        assert_result(result, verdict, ".");
    assert_false(has_children());
    return shortage.has_struck;
}

/* Each run gives either its right verdict, or an error that blames memory. */
static long fail_each_allocation(ct_verdict verdict, const ct_clause *clauses, size_t count) {
    run_short_at(0, false, verdict, clauses, count);
    size_t descriptors = count_descriptors();
    long allocation = 1;
    while (run_short_at(allocation, false, verdict, clauses, count) &&
           run_short_at(allocation, true, verdict, clauses, count))
        allocation++;
    assert_int_equal(count_descriptors(), descriptors);
    return allocation - 1;
}

#define HANDLED ct_setup(install_skip_divide, NULL)

static void no_memory_for_a_pass(void **state) {
    assert_true(fail_each_allocation(CT_PASS, CLAUSES(HANDLED, ct_signal(DIVIDE_SIGNAL), ct_dies(),
                                                      ct_handler(skip_divide))) > 3);
    assert_true(fail_each_allocation(CT_PASS, CLAUSES(HANDLED, ct_stdout("^last"))) > 3);
}

static void no_memory_for_the_symbols(void **state) {
    assert_true(fail_each_allocation(
                    CT_PASS, CLAUSES(HANDLED, ct_in_function("divide_by_zero"), ct_resumes())) > 3);
}

static void no_memory_for_a_failure(void **state) {
    assert_true(fail_each_allocation(CT_FAIL, CLAUSES(HANDLED, ct_returns())) > 3);
}

static rlim_t mapped_bytes(void) {
    char pages[32] = "";
    FILE *sizes = fopen("/proc/self/statm", "r");
    assert_true(sizes && fgets(pages, sizeof pages, sizes) && fclose(sizes) == 0);
    return strtoul(pages, NULL, 10) * (rlim_t)getpagesize();
}

static void too_little_address_space_is_an_error_or_enough(void **state) {
    struct rlimit usual;
    getrlimit(RLIMIT_AS, &usual);
    ct_verdict verdict = CT_ERROR;
    for (rlim_t spare = 0; verdict == CT_ERROR; spare += spare / 8 + 4096) {
        assert_in_range(spare, 0, 1 << 28);
        setrlimit(RLIMIT_AS, &(struct rlimit){mapped_bytes() + spare, usual.rlim_max});
        ct_result *result = run(speak_and_crash, HANDLED, ct_stdout("^l.st"),
                                ct_in_function("divide_by_zero"), ct_resumes());
        setrlimit(RLIMIT_AS, &usual);
        verdict = ct_result_verdict(result) == CT_PASS && spare ? CT_PASS : CT_ERROR;
        assert_result(result, verdict, verdict == CT_PASS ? "" : "[Mm]emory|failed to map");
    }
}

static void run_of_each_verdict(void) {
    expect_pass(speak_and_crash, HANDLED, ct_resumes(), ct_stdout("last"), ct_handler(skip_divide));
    expect_fail("backtrace", speak_and_crash, HANDLED, ct_in_function("other"));
    expect_error("set-up", do_nothing, ct_setup(write_null, NULL), ct_dies());
    expect_error("bad", do_nothing, ct_stdout("("));
}

static void runs_free_every_block(void **state) {
    run_of_each_verdict();
    run_of_each_verdict();
    long before = blocks;
    for (int i = 0; i < 5; i++)
        run_of_each_verdict();
    assert_int_equal(blocks, before);
}

static void failing_fork_is_an_error(void **state) {
    for (int nth = 1; nth <= (is_recorded ? 2 : 1); nth++) {
        forks_until_failure = nth;
        expect_error("^cannot fork: Resource temporarily unavailable", write_null, ct_dies());
        assert_false(has_children());
    }
    forks_until_failure = 0;
}

static void too_few_descriptors_is_an_error_or_enough(void **state) {
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    size_t descriptors = count_descriptors();
    ct_verdict verdict = CT_ERROR;
    for (rlim_t limit = 3; verdict == CT_ERROR; limit++) {
        assert_in_range(limit, 3, descriptors + 256);
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, usual.rlim_max});
        ct_result *result = run(write_null, ct_in_function("write_null"), ct_dies());
        setrlimit(RLIMIT_NOFILE, &usual);
        verdict = ct_result_verdict(result) == CT_PASS && limit > 3 ? CT_PASS : CT_ERROR;
        assert_result(result, verdict, verdict == CT_PASS ? "" : "Too many open files");
        assert_int_equal(count_descriptors(), descriptors);
    }
}

int main(int argc, char **argv) {
    const char *observer = getenv("CRASHTEST_OBSERVER");
    is_recorded = observer && strcmp(observer, "recorder") == 0;
    const struct CMUnitTest quick[] = {
        cmocka_unit_test(runs_free_every_block),
        cmocka_unit_test(failing_fork_is_an_error),
        cmocka_unit_test(too_few_descriptors_is_an_error_or_enough),
        cmocka_unit_test(no_memory_for_a_pass),
    };
    const struct CMUnitTest heavy[] = {
        cmocka_unit_test(too_little_address_space_is_an_error_or_enough),
        cmocka_unit_test(no_memory_for_the_symbols),
        cmocka_unit_test(no_memory_for_a_failure),
    };
    return argc > 1 ? cmocka_run_group_tests(heavy, NULL, NULL)
                    : cmocka_run_group_tests(quick, NULL, NULL);
}
