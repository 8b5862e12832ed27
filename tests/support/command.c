#include "support/command.h"

#include "base/msan.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *allocate_zeroes(size_t size) {
    return calloc(1, size);
}

/* MSan does not see what jansson writes, so its memory has to be initialised from the start. */
__attribute__((constructor)) static void prepare_jansson(void) {
    json_set_alloc_funcs(allocate_zeroes, free);
}

json_t *parse_json(const char *text) {
    json_error_t error;
    ct_msan_enter_harness();
    json_t *value = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    ct_msan_leave_harness();
    if (!value)
        fail_msg("not JSON (%s):\n%s", error.text, text);
    return value;
}

json_t *report_parse(const char *text) {
    json_t *report = parse_json(text);
    assert_int_equal(integer_at(report, "format"), 1);
    assert_true(json_is_array(json_object_get(report, "cases")));
    return report;
}

json_t *report_case(const json_t *report, const char *name) {
    const json_t *cases = json_object_get(report, "cases");
    for (size_t i = 0; i < json_array_size(cases); i++)
        if (strcmp(string_at(json_array_get(cases, i), "name"), name) == 0)
            return json_array_get(cases, i);
    fail_msg("the report has no case %s", name);
    return NULL;
}

const char *string_at(const json_t *object, const char *key) {
    const char *value = json_string_value(json_object_get(object, key));
    if (!value)
        fail_msg("no string at \"%s\"", key);
    return value ? value : "";
}

json_int_t integer_at(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    if (!json_is_integer(value))
        fail_msg("no integer at \"%s\"", key);
    return json_integer_value(value);
}

char *report_names(const json_t *report) {
    char *names = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&names, &size);
    assert_non_null(stream);
    const json_t *cases = json_object_get(report, "cases");
    for (size_t i = 0; i < json_array_size(cases); i++)
        (void)fprintf(stream, "%s ", string_at(json_array_get(cases, i), "name"));
    assert_int_equal(fclose(stream), 0);
    return names;
}

void assert_verdict(const json_t *item, const char *verdict, const char *pattern) {
    char *told = NULL;
    assert_true(asprintf(&told, "%s\n%s", string_at(item, "reason"), string_at(item, "detail")) >
                0);
    if (strcmp(string_at(item, "verdict"), verdict) != 0)
        fail_msg("%s should be %s, but is %s: %s", string_at(item, "name"), verdict,
                 string_at(item, "verdict"), told);
    assert_matches(told, pattern);
    free(told);
}

void assert_passed_or_accepted(const json_t *report, const accepted_skip *skips) {
    const json_t *cases = json_object_get(report, "cases");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *item = json_array_get(cases, i);
        const accepted_skip *row = skips;
        while (row->cases && fnmatch(row->cases, string_at(item, "name"), FNM_EXTMATCH) != 0)
            row++;
        if (row->cases && strcmp(string_at(item, "verdict"), "skip") == 0)
            assert_verdict(item, "skip", row->reason);
        else
            assert_verdict(item, "pass", "^[^\n]");
    }
}
