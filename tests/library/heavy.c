/* Tests that take seconds. */
#include "library/bodies.h"
#include "library/expect.h"
#include "library/groups.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static long peak_kibibytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void write_a_gigabyte(void *unused) {
    static char block[1 << 16];
    for (int i = 0; i < 1 << 14; i++)
        (void)!write(STDOUT_FILENO, block, sizeof block);
    printf("the end");
    write_null(NULL);
}

static void gigabyte_neither_blocks_nor_grows_the_host(void **state) {
    long before = peak_kibibytes();
    expect(CT_PASS, "output was cut", write_a_gigabyte, ct_signal(SIGSEGV), ct_stdout("the end$"),
           ct_timeout_ms(200000));
    assert_in_range(peak_kibibytes() - before, 0, 16 * 1024);
}

static size_t count_mappings(void) {
    FILE *map = fopen("/proc/self/maps", "r");
    assert_non_null(map);
    size_t count = 0;
    for (int byte; (byte = fgetc(map)) != EOF;)
        count += byte == '\n';
    (void)fclose(map);
    return count;
}

static void run_a_hundred(void) {
    for (int i = 0; i < 49; i++) {
        assert_crash(write_null(NULL), ct_signal(SIGSEGV));
        assert_survives(printf("text"), ct_stdout("text"));
    }
    expect_fail("backtrace", write_null, ct_returns());
    expect_if_unwrapped(CT_PASS, "", divide_by_zero, ct_setup(install_skip_divide, NULL),
                        ct_handler(skip_divide), ct_resumes());
}

static void ten_thousand_runs_leak_nothing(void **state) {
    run_a_hundred();
    size_t descriptors = count_descriptors();
    size_t mappings = count_mappings();
    size_t heap = mallinfo2().uordblks;
    for (int i = 0; i < IF_MSAN(10, 100); i++) /* MSan's runs are far slower */
        run_a_hundred();
    assert_int_equal(count_descriptors(), descriptors);
    assert_false(has_children());
    /* The allocator's caches count as used. The resources test counts blocks exactly. */
    assert_in_range(count_mappings(), 0, mappings + 50);
    assert_in_range(mallinfo2().uordblks, 0, heap + 128 * 1024);
}

static void default_timeout_is_ten_seconds(void **state) {
    expect_fail("timed out after 10 s", wait_for_ever, ct_dies());
}

int test_heavy(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gigabyte_neither_blocks_nor_grows_the_host),
        cmocka_unit_test(ten_thousand_runs_leak_nothing),
    };
    return cmocka_run_group_tests_name("heavy", tests, NULL, NULL);
}

int test_patience(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(default_timeout_is_ten_seconds)};
    return cmocka_run_group_tests_name("patience", tests, NULL, NULL);
}
