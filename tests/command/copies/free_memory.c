/* The free memory that copy/large goes by, read from made-up /proc and /sys trees. */
#include "inspect/free_memory.h"
#include "support/process.h"
#include "support/scratch.h"
#include "testing.h"

#define V1 "sys/fs/cgroup/memory/"
#define V2 "sys/fs/cgroup/"

static void make_trees(const char *groups) {
    process run =
        process_run((launch){.argv = WORDS("mkdir", "-p", "proc/self", (V1 "a"), (V2 "a/b"))});
    assert_exit(&run, 0);
    process_free(&run);
    write_file("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable:    1000 kB\n");
    write_file("proc/self/cgroup", groups);
}

static void without_a_limit_it_is_what_is_available(void **state) {
    (void)state;
    assert_int_equal(ct_free_memory("."), 0);
    make_trees("4:memory:/a\nnonsense\n0::/a/b\n");
    write_file(V2 "a/b/memory.max", "max\n");
    write_file(V1 "a/memory.limit_in_bytes", "9223372036854771712\n");
    assert_int_equal(ct_free_memory("."), 1024000);
}

static void version_2_goes_by_the_tightest_ancestor(void **state) {
    (void)state;
    make_trees("0::/a/b\n");
    write_file(V2 "a/b/memory.max", "9000\n");
    assert_int_equal(ct_free_memory("."), 9000);
    write_file(V2 "a/memory.high", "10000\n");
    write_file(V2 "a/memory.current", "7000\n");
    write_file(V2 "a/memory.stat", "active_file 1\ninactive_file 2000\n");
    assert_int_equal(ct_free_memory("."), 5000);
    write_file(V2 "a/memory.current", "70000\n");
    assert_int_equal(ct_free_memory("."), 0);
}

static void version_1_finds_a_containers_limit_at_the_top(void **state) {
    (void)state;
    make_trees("5:cpu:/a\n4:memory:/docker/1234\n");
    write_file(V1 "a/memory.limit_in_bytes", "1\n");
    write_file(V1 "memory.limit_in_bytes", "8000\n");
    write_file(V1 "memory.usage_in_bytes", "3000\n");
    write_file(V1 "memory.stat", "inactive_file 1\ntotal_inactive_file 500\n");
    assert_int_equal(ct_free_memory("."), 5500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(without_a_limit_it_is_what_is_available),
        scratch_test(version_2_goes_by_the_tightest_ancestor),
        scratch_test(version_1_finds_a_containers_limit_at_the_top),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
