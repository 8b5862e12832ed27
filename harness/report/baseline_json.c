#include "report/baseline_json.h"

#include "base/lazy.h"
#include "report/json.h"

#include <errno.h>
#include <jansson.h>

#define FUNCTIONS(X)                                                                               \
    X(json_loadf)                                                                                  \
    X(json_object_get)                                                                             \
    X(json_array_size)                                                                             \
    X(json_array_get)                                                                              \
    X(json_string_value)                                                                           \
    X(json_integer_value)                                                                          \
    X(json_delete)
CT_LAZY_LIBRARY(jansson, CT_SONAME_JANSSON, FUNCTIONS);

#define HOW_TO_MAKE "; make one with --format=json --output=FILE"

/* These two give NULL or 0 for a value that is missing or of another type. */
static const char *string_at(const json_t *object, const char *key) {
    return jansson.json_string_value(jansson.json_object_get(object, key));
}

static size_t count_at(const json_t *object, const char *key) {
    json_int_t value = jansson.json_integer_value(jansson.json_object_get(object, key));
    return value > 0 ? (size_t)value : 0;
}

static bool read_verdict(const char *name, ct_ruling *verdict) {
    for (size_t i = 0; i < CT_VERDICT_COUNT; i++) {
        *verdict = (ct_ruling)i;
        if (strcmp(name, ct_verdict_name(*verdict)) == 0)
            return true;
    }
    return false;
}

static bool read_case(ct_baseline *baseline, const json_t *item, ct_text *why) {
    const char *name = string_at(item, "name");
    const char *verdict = string_at(item, "verdict");
    if (!name || !*name)
        return ct_refuse(why, "case %zu has no \"name\"", baseline->cases.count + 1);
    if (!verdict)
        return ct_refuse(why, "the case '%.100s' has no \"verdict\"%s", name,
                         string_at(item, "summary") ? "; this is a list, not a run's report" : "");
    const json_t *encodings = jansson.json_object_get(item, "encodings");
    ct_baseline_case read = {.encodings_tried = count_at(encodings, "tried"),
                             .encodings_wrong = count_at(encodings, "wrong")};
    if (!read_verdict(verdict, &read.verdict))
        return ct_refuse(why,
                         "the case '%.100s' has the verdict '%.40s', not pass, fail, skip or error",
                         name, verdict);
    ct_baseline_case *added = CT_PUSH(&baseline->cases);
    if (!added)
        return ct_refuse(why, "out of memory");
    *added = read;
    const char *suite = string_at(item, "suite");
    const char *scenario = string_at(item, "scenario");
    return ((added->name = strdup(name)) &&
            (!suite || ((added->suite = strdup(suite)) &&
                        (added->scenario = strdup(scenario ? scenario : name))))) ||
           ct_refuse(why, "out of memory");
}

static bool read_report(ct_baseline *baseline, const json_t *root, ct_text *why) {
    size_t format = count_at(root, "format");
    if (format == 0)
        return ct_refuse(why, "it is not a crashtest report: its \"format\" is missing, or is not "
                              "written as a positive integer" HOW_TO_MAKE);
    if (format > CT_JSON_FORMAT)
        return ct_refuse(why, "it has the newer format %zu, and crashtest %s reads only format %d",
                         format, CT_VERSION, CT_JSON_FORMAT);
    const json_t *cases = jansson.json_object_get(root, "cases");
    if (!json_is_array(cases))
        return ct_refuse(why, "it is not the report of a run: it has no \"cases\"" HOW_TO_MAKE);
    for (size_t i = 0; i < jansson.json_array_size(cases); i++)
        if (!read_case(baseline, jansson.json_array_get(cases, i), why))
            return false;
    const char *version = string_at(root, "version");
    if (version && !(baseline->version = strdup(version)))
        return ct_refuse(why, "out of memory");
    const char *twice = ct_baseline_sort(baseline);
    return !twice || ct_refuse(why, "it has the case '%.100s' twice", twice);
}

/* As a stream, so that size needs no limit: what is no JSON is refused at its first bad byte. */
static bool read_json(ct_baseline *baseline, FILE *file, ct_text *why) {
    json_error_t error;
    json_t *root = jansson.json_loadf(file, JSON_REJECT_DUPLICATES, &error);
    if (!root && ferror(file))
        return ct_refuse(why, "%s", strerror(errno));
    if (!root && feof(file) && strstr(error.text, "'[' or '{' expected near end of file"))
        return ct_refuse(why, "it is empty" HOW_TO_MAKE);
    if (!root && feof(file) && json_error_code(&error) == json_error_premature_end_of_input)
        return ct_refuse(why, "it is truncated: the JSON breaks off at line %d", error.line);
    if (!root)
        return ct_refuse(why, "it is not valid JSON in UTF-8: line %d, column %d: %s", error.line,
                         error.column, error.text);
    bool read = read_report(baseline, root, why);
    jansson.json_delete(root);
    return read;
}

bool ct_baseline_parse(ct_baseline *baseline, FILE *file, ct_text *why) {
    /* A byte-order mark. Where it does not match, fscanf takes nothing. */
    (void)!fscanf(file, "\xef\xbb\xbf");
    if (!ct_lazy_open(&jansson_library))
        return ct_refuse(why, "%s", ct_lazy_error());
    bool read = read_json(baseline, file, why);
    ct_lazy_close(&jansson_library);
    return read;
}
