#include "cli/options/select.h"

#include "cli/io/complain.h"

#include <fnmatch.h>
#include <strings.h>

typedef bool (*matcher)(const char *pattern, const char *name);

static bool is_in_mode(const char *mode, const char *name) {
    size_t length = strcspn(name, "/");
    return strlen(mode) == length && strncasecmp(mode, name, length) == 0;
}

static bool matches_glob(const char *glob, const char *name) {
    return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

void ct_add_mode_names(ct_text *text, const ct_cases *cases) {
    CT_EACH (item, cases) {
        size_t length = strcspn(item->name, "/");
        if (item == cases->items || strncmp(item->name, item[-1].name, length + 1) != 0)
            ct_text_add(text, " %.*s", (int)length, item->name);
    }
}

/* The first pattern that matches no case, or NULL. */
static char *const *unmatched(const ct_cases *cases, const ct_words *patterns, matcher matches) {
    CT_EACH (pattern, patterns) {
        bool matched = false;
        CT_EACH (item, cases)
            matched |= matches(*pattern, item->name);
        if (!matched)
            return pattern;
    }
    return NULL;
}

static void keep_if(ct_cases *cases, const ct_words *patterns, matcher matches, bool wanted) {
    if (patterns->count == 0)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < cases->count; i++) {
        ct_case *item = &cases->items[i];
        bool matched = false;
        CT_EACH (pattern, patterns)
            matched |= matches(*pattern, item->name);
        if (matched == wanted)
            cases->items[kept++] = *item;
        else
            free(item->name);
    }
    cases->count = kept;
}

bool ct_select_cases(ct_cases *cases, const ct_options *options) {
    char *const *mode = unmatched(cases, &options->modes, is_in_mode);
    if (mode) {
        ct_text names = {0};
        ct_add_mode_names(&names, cases);
        ct_complain("unknown mode '%s'; the modes are:%s", *mode, ct_text_string(&names));
        ct_text_free(&names);
        return false;
    }
    keep_if(cases, &options->modes, is_in_mode, true);
    char *const *filter = unmatched(cases, &options->filters, matches_glob);
    if (filter)
        return ct_complain("--filter='%s' matches no case%s; `crashtest list` shows their names",
                           *filter, options->modes.count ? " of the chosen modes" : "");
    keep_if(cases, &options->filters, matches_glob, true);
    keep_if(cases, &options->skips, matches_glob, false);
    if (cases->count == 0)
        return ct_complain("--skip leaves no case to run");
    ct_shard_cases(cases, options->shard);
    return true;
}
