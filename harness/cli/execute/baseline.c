#include "cli/execute/baseline.h"

#include "cli/io/complain.h"
#include "report/baseline_json.h"
#include "report/json.h"
#include "report/releases.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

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
    ct_text why = {0};
    FILE *file = fopen(path, "re");
    bool loaded =
        file ? ct_baseline_parse(baseline, file, &why) : ct_refuse(&why, "%s", strerror(errno));
    if (!loaded)
        ct_complain("cannot use the baseline %s: %s", path, ct_text_string(&why));
    if (file)
        (void)fclose(file);
    ct_text_free(&why);
    return loaded;
}

char *ct_suite_path_to_record(const char *path) {
    char whole[PATH_MAX];
    char here[PATH_MAX];
    if (!realpath(path, whole))
        return strdup(path);
    size_t size = getcwd(here, sizeof here) ? strlen(here) : 0;
    bool is_within = size && strncmp(whole, here, size) == 0 && whole[size] == '/';
    return strdup(whole + (is_within ? size + 1 : 0));
}

/* A scenario's case name depends on which files came before its own, so it is matched by its file
 * and its name there. */
typedef struct {
    const char *scenario;
    char *path;
    bool is_missing; /* no file has that path now */
    const ct_baseline_case *item;
} origin;

typedef CT_ARRAY(origin) origins;

static int compare_origins(const void *one, const void *other) {
    const origin *first = one;
    const origin *second = other;
    int order = strcmp(first->scenario, second->scenario);
    return order ? order : strcmp(first->path, second->path);
}

/* Release 0.1.0 recorded a file only in the name of a later namesake, as FILE:NAME. */
static char *file_in_name(const char *name) {
    for (const char *colon = name; (colon = strchr(colon, ':')); colon++) {
        char *path = strndup(name, (size_t)(colon - name));
        if (!path || fnmatch("*.y?(a)ml", path, FNM_EXTMATCH) == 0 || is_same_file(path, path))
            return path;
        free(path);
    }
    return NULL;
}

static bool list_origins(origins *known, const ct_baseline *baseline) {
    bool has_memory = true;
    CT_EACH (item, &baseline->cases) {
        char *prefix = item->suite ? NULL : file_in_name(item->name);
        const char *path = item->suite ? item->suite : prefix;
        origin *added = path ? CT_PUSH(known) : NULL;
        if (added)
            *added = (origin){prefix ? item->name + strlen(prefix) + 1 : item->scenario,
                              ct_suite_path_to_record(path), !is_same_file(path, path), item};
        has_memory &= !path || (added && added->path);
        free(prefix);
    }
    if (has_memory && known->count > 1)
        qsort(known->items, known->count, sizeof(origin), compare_origins);
    return has_memory;
}

/* The first that does not come before `wanted`. */
static const origin *lower_bound(const origins *known, const origin *wanted) {
    size_t low = 0;
    for (size_t high = known->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_origins(&known->items[middle], wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return known->items + low;
}

/* Whether the suite may have been at `old` before its tree was moved. */
static bool has_moved_from(const char *old, const char *suite) {
    while (strncmp(old, "./", 2) == 0 || strncmp(old, "../", 3) == 0)
        old = strchr(old, '/') + 1;
    const char *longer = strlen(old) > strlen(suite) ? old : suite;
    const char *shorter = longer == old ? suite : old;
    const char *tail = longer + strlen(longer) - strlen(shorter);
    return strcmp(tail, shorter) == 0 && (tail == longer || tail[-1] == '/');
}

/* In doubt it finds none, so that a failure is new. */
static const ct_baseline_case *find_scenario(const origins *known, const origin *wanted,
                                             const ct_baseline_case *namesake) {
    if (known->count == 0)
        return namesake;
    const origin *end = known->items + known->count;
    const origin *at = lower_bound(known, wanted);
    if (at < end && compare_origins(at, wanted) == 0)
        return at->item;
    size_t files = 0;
    size_t moves = 0;
    bool is_missing = false;
    bool has_lookalike = false;
    const ct_baseline_case *moved = NULL;
    for (at = lower_bound(known, &(origin){wanted->scenario, .path = ""});
         at < end && strcmp(at->scenario, wanted->scenario) == 0; at++, files++) {
        is_missing = at->is_missing;
        has_lookalike |= is_missing && strcmp(basename(at->path), basename(wanted->path)) == 0;
        /* A namesake with no recorded file could have had the same short path. */
        bool is_in_doubt = namesake && !namesake->suite && strlen(at->path) > strlen(wanted->path);
        if (is_missing && !is_in_doubt && has_moved_from(at->path, wanted->path) && moves++ == 0)
            moved = at->item;
    }
    if (moves > 0 || !namesake)
        return moves == 1 ? moved : NULL;
    bool is_ours = namesake->suite ? files == 1 && is_missing : !has_lookalike;
    return is_ours ? namesake : NULL;
}

static ct_subject_kind kind_of(const ct_subject *subject) {
    if (subject->command.words)
        return CT_ON_PROGRAM;
    return subject->library ? CT_ON_LIBRARY : CT_ON_OWN_HANDLERS;
}

/* A report holds names in their printable form. */
static char *as_written(ct_text *text, const char *name) {
    ct_text_add_printable(text, name, strlen(name));
    return (char *)ct_text_string(text);
}

bool ct_baseline_match(ct_report *report, const ct_options *options) {
    origins known = {0};
    bool has_memory = list_origins(&known, report->baseline);
    for (size_t i = 0; has_memory && i < report->count; i++) {
        ct_entry *entry = &report->entries[i];
        ct_text name = {0};
        ct_text scenario = {0};
        ct_text suite = {0};
        entry->before = ct_baseline_find(report->baseline, as_written(&name, entry->name));
        if (entry->suite)
            entry->before = find_scenario(&known,
                                          &(origin){as_written(&scenario, entry->scenario),
                                                    .path = as_written(&suite, entry->suite)},
                                          entry->before);
        bool is_built_in = options->operands.count == 0;
        entry->is_added = is_built_in && (!entry->before || entry->before->verdict == CT_SKIPPED) &&
                          ct_case_is_newer_than(report->baseline->version, entry->name,
                                                kind_of(&options->settings.subject));
        has_memory = !name.failed && !scenario.failed && !suite.failed;
        ct_text_free(&name);
        ct_text_free(&scenario);
        ct_text_free(&suite);
    }
    CT_EACH (each, &known)
        free(each->path);
    free(known.items);
    return has_memory || ct_complain("out of memory");
}
