/* crashtest probe, and a suite's requires. */
#include "support/command.h"
#include "support/scratch.h"

#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

static void add_device(const char *address, const char *class, const char *vendor,
                       const char *device) {
    const char *const files[][2] = {{"class", class}, {"vendor", vendor}, {"device", device}};
    char path[128];
    (void)snprintf(path, sizeof path, "sys/bus/pci/devices/%s", address);
    process made = process_run((launch){.argv = WORDS("mkdir", "-p", path)});
    process_free(&made);
    for (size_t i = 0; i < 3; i++) {
        (void)snprintf(path, sizeof path, "sys/bus/pci/devices/%s/%s", address, files[i][0]);
        if (files[i][1])
            write_file(path, files[i][1]);
    }
}

static void make_sysfs(void) {
    add_device("0000:01:00.0", "0x030000\n", "0x10de\n", "0x11c0\n");
    add_device("0000:01:00.1", "0x040300\n", "0x10de\n", "0x0e0b\n"); /* its sound device */
    add_device("0000:00:02.0", "0X038000\r\n", "0X8086\r\n", "0X3E9B\r\n");
    add_device("0000:02:00.0", "0x030200", "0x1002", NULL);
    add_device("0000:03:00.0", "0x000300\n", "0x1002\n", "0x0001\n"); /* 03 is its subclass */
    add_device("0000:04:00.0", "garbage\n", "0x1002\n", "0x0002\n");
}

static json_t *report_of(process run) {
    assert_exit(&run, 0);
    json_t *report = parse_json(run.out);
    assert_non_null(report);
    process_free(&run);
    return report;
}

static const json_t *feature(const json_t *report, const char *name) {
    const json_t *features = json_object_get(report, "features");
    for (size_t i = 0; i < json_array_size(features); i++)
        if (strcmp(string_at(json_array_get(features, i), "name"), name) == 0)
            return json_array_get(features, i);
    fail_msg("no feature %s", name);
    return NULL;
}

static bool has(const json_t *report, const char *name) {
    return json_is_true(json_object_get(feature(report, name), "available"));
}

static void it_agrees_with_the_kernel_and_the_compiler(void **state) {
    (void)state;
    json_t *report = report_of(crashtest("probe", "--format=json"));
    assert_string_equal(string_at(report, "observer"), "tracer");
    assert_int_equal(has(report, "integer-traps"), BY_PROCESSOR(true, false));
    ON_X86_64(assert_true(has(report, "float-traps")));
    char *processor = read_file("/proc/cpuinfo");
    assert_int_equal(has(report, "protection-keys"), strstr(processor, " ospke") != NULL);
    free(processor);
    assert_int_equal(has(report, "asan"), strstr(BUILD_FLAGS, "=address") != NULL);
    assert_int_equal(has(report, "ubsan"), strstr(BUILD_FLAGS, "=undefined") != NULL);
    if (getauxval(AT_MINSIGSTKSZ))
        assert_int_equal(integer_at(report, "minimum_signal_stack"), getauxval(AT_MINSIGSTKSZ));
    assert_matches(string_at(report, "cores"), "children leave none");
    json_decref(report);
}

static void it_says_why_the_recorder_is_used(void **state) {
    (void)state;
    json_t *report =
        report_of(process_run((launch){WORDS(CRASHTEST, "probe", "--format=json"),
                                       .environment = WORDS("CRASHTEST_OBSERVER=recorder")}));
    assert_string_equal(string_at(report, "observer"), "recorder");
    assert_matches(string_at(report, "observer_reason"), "CRASHTEST_OBSERVER");
    assert_false(has(report, "tracer"));
    json_decref(report);
}

static void a_skip_has_the_probes_reason(void **state) {
    (void)state;
    static const char *const pairs[][2] = {{"protection-keys", "sigsegv/pkey"},
                                           {"tsan", "sanitizer/data-race"}};
    json_t *probed = report_of(crashtest("probe", "--format=json"));
    json_t *checked = report_of(crashtest("--format=json", "--filter=*/pkey",
                                          "--filter=*/data-race", "--filter=*/null-read"));
    for (size_t i = 0; i < 2; i++) {
        const json_t *item = report_case(checked, pairs[i][1]);
        assert_string_equal(string_at(item, "verdict"), has(probed, pairs[i][0]) ? "pass" : "skip");
        if (!has(probed, pairs[i][0]))
            assert_string_equal(string_at(item, "reason"),
                                string_at(feature(probed, pairs[i][0]), "detail"));
    }
    json_decref(probed);
    json_decref(checked);
}

static void it_lists_display_devices_only(void **state) {
    (void)state;
    make_sysfs();
    process run = crashtest("probe", "--sysfs=sys", "--verbose");
    assert_exit(&run, 0);
    assert_matches(run.out, "gpu +yes +3 display[^\n]*\n +gpu:8086:3e9b +Intel +at 0000:00:02.0\n"
                            " +gpu:10de:11c0 +NVIDIA[^\n]*\n +gpu:1002:[?]{4} +AMD[^\n]*\n$");
    assert_matches(run.err, "probe: trying seccomp.*0000:04:00.0 has no class");
    process_free(&run);
    json_t *report = report_of(crashtest("probe", "--sysfs=sys", "--format=json"));
    const json_t *second = json_array_get(json_object_get(report, "gpus"), 1);
    assert_string_equal(string_at(second, "vendor"), "10de");
    assert_string_equal(string_at(second, "device"), "11c0");
    assert_string_equal(string_at(second, "vendor_name"), "NVIDIA");
    json_decref(report);
}

static void no_sysfs_is_an_answer(void **state) {
    (void)state;
    json_t *report = report_of(crashtest("probe", "--sysfs=nowhere", "--format=json"));
    assert_false(has(report, "gpu"));
    assert_matches(string_at(feature(report, "gpu"), "detail"), "nowhere.*No such file");
    assert_int_equal(json_array_size(json_object_get(report, "gpus")), 0);
    json_decref(report);
}

static void a_suite_may_require_its_names(void **state) {
    (void)state;
    static const struct {
        const char *name;
        int status;
    } rows[] = {{"gpu", 0},
                {"gpu:10de", 0},
                {"GPU:10DE:11C0", 0},
                {"integer-traps", BY_PROCESSOR(0, 77)},
                {"gpu:1af4", 77},
                {"gpu:10de:0e0b", 77},
                {"gpu:8086:11c0", 77},
                {"gpu:nvidia", 2},
                {"gpu:10de:11c0:1", 2}};
    make_sysfs();
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        char suite[160];
        (void)snprintf(
            suite, sizeof suite,
            "scenarios:\n- {name: a, command: [\"true\"], expect-exit: 0, requires: \"%s\"}\n",
            rows[i].name);
        write_file("suite.yaml", suite);
        process run = crashtest("suite", "--sysfs=sys", "suite.yaml");
        assert_exit(&run, rows[i].status);
        assert_matches(rows[i].status == 2 ? run.err : run.out,
                       rows[i].status ? rows[i].name : "^PASS");
        process_free(&run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_the_kernel_and_the_compiler),
        cmocka_unit_test(it_says_why_the_recorder_is_used),
        cmocka_unit_test(a_skip_has_the_probes_reason),
        scratch_test(it_lists_display_devices_only),
        scratch_test(no_sysfs_is_an_answer),
        scratch_test(a_suite_may_require_its_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
