#include "cli/baseline.h"

#include "cli/complain.h"
#include "report/baseline_json.h"
#include "report/json.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LIMIT_MIB = 16, LIMIT = LIMIT_MIB * 1024 * 1024 };

static bool is_same_file(const char *path, const char *other_path) {
    struct stat one;
    struct stat other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && S_ISREG(one.st_mode) &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

bool ct_baseline_load(ct_baseline *baseline, const ct_options *options) {
    const char *path = options->baseline;
    if (options->output && options->format->write != ct_json_write &&
        is_same_file(path, options->output))
        return ct_complain("--output would replace the baseline %s by a %s report; to update it, "
                           "add --format=json",
                           path, options->format->name);
    ct_text json = {0};
    ct_text why = {0};
    bool loaded = false;
    int error = ct_text_add_file_within(&json, path, LIMIT);
    if (error && error != EFBIG)
        ct_text_add(&why, "%s", strerror(error));
    else if (error)
        ct_text_add(&why, "it is larger than the limit of %d MiB", LIMIT_MIB);
    else
        loaded = ct_baseline_parse(baseline, &json, &why);
    if (!loaded)
        ct_complain("cannot use the baseline %s: %s", path, ct_text_string(&why));
    ct_text_free(&json);
    ct_text_free(&why);
    return loaded;
}
