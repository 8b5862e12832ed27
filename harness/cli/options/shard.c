#include "cli/options/shard.h"

#include "cli/io/complain.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MOST_SHARDS = 1000000 };

/* Returns what follows the number, or NULL. */
static const char *read_count(const char *text, size_t *count) {
    char *end = NULL;
    *count = text && isdigit((unsigned char)*text) ? strtoul(text, &end, 10) : 0;
    return *count <= MOST_SHARDS ? end : NULL;
}

bool ct_shard_parse(ct_shard *shard, const char *value) {
    size_t number = 0;
    const char *slash = read_count(value, &number);
    const char *end = slash && *slash == '/' ? read_count(slash + 1, &shard->count) : NULL;
    if (!end || *end || number < 1 || number > shard->count)
        return ct_complain("--shard takes I/N, with I from 1 to N, such as 2/4, not '%s'", value);
    shard->index = number - 1;
    return true;
}

static bool read_bazel_variables(ct_shard *shard, const char *total, const char *index) {
    const char *after_total = read_count(total, &shard->count);
    const char *after_index = read_count(index, &shard->index);
    if (!after_total || *after_total || !after_index || *after_index ||
        shard->index >= shard->count)
        return ct_complain("TEST_SHARD_INDEX ('%s') must be a number from 0 to below "
                           "TEST_TOTAL_SHARDS ('%s')",
                           index ? index : "", total ? total : "");
    /* Bazel takes this file as the sign that the variables were understood. */
    const char *path = getenv("TEST_SHARD_STATUS_FILE");
    if (!path || !*path)
        return true;
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return (file >= 0 && close(file) == 0) ||
           ct_complain("cannot write TEST_SHARD_STATUS_FILE, %s: %s", path, strerror(errno));
}

bool ct_shard_from_environment(ct_shard *shard) {
    static const char *const names[] = {"TEST_TOTAL_SHARDS",      "TEST_SHARD_INDEX",
                                        "TEST_SHARD_STATUS_FILE", "GTEST_TOTAL_SHARDS",
                                        "GTEST_SHARD_INDEX",      "GTEST_SHARD_STATUS_FILE"};
    const char *total = getenv(names[0]);
    const char *index = getenv(names[1]);
    bool is_set = (total && *total) || (index && *index);
    bool is_valid = shard->count || !is_set || read_bazel_variables(shard, total, index);
    for (size_t i = 0; is_set && i < CT_COUNT(names); i++)
        unsetenv(names[i]);
    return is_valid;
}

void ct_shard_cases(ct_cases *cases, ct_shard shard) {
    size_t kept = 0;
    for (size_t i = 0; i < cases->count; i++) {
        if (!shard.count || i % shard.count == shard.index)
            cases->items[kept++] = cases->items[i];
        else
            free(cases->items[i].name);
    }
    cases->count = kept;
}
