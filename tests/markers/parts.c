#include "markers/parts.h"

void shell(const char *format, ...) {
    char command[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    process run = process_run((launch){.argv = WORDS("sh", "-ec", command)});
    if (run.exit_status != 0)
        fail_msg("%s\n%s%s", command, run.out, run.err);
    process_free(&run);
}

json_t *regions_of(const char *path) {
    process run = crashtest("markers", "--format=json", "--verbose", path);
    assert_exit(&run, 0);
    json_t *report = parse_json(run.out);
    assert_int_equal(integer_at(report, "format"), 1);
    json_t *regions = json_incref(json_object_get(report, "regions"));
    assert_string_equal(string_at(json_array_get(regions, 0), "file"), path);
    json_decref(report);
    process_free(&run);
    return regions;
}

void assert_refused(const char *path, int status, const char *pattern) {
    process run = crashtest("markers", path);
    assert_exit(&run, status);
    assert_matches(run.err, pattern);
    assert_string_equal(run.out, "");
    process_free(&run);
}
