#include "cli/suite/suite.h"

#include <errno.h>
#include <libgen.h>
#include <search.h>
#include <strings.h>

enum { MOST_CASES = 100000 };

/* The keys that only a suite has. */
static const char *const suite_keys[] = {"name", "command",  "timeout",
                                         "env",  "requires", "known-failure"};

static int compare_names(const void *one, const void *other) {
    return strcmp(one, other);
}

/* Returns whether the name is new. */
static bool claim_name(ct_reader *self, const char *name) {
    const char *const *known = tsearch(name, &self->suites->names, compare_names);
    return known && *known == name;
}

/* Within a file a name must be unique. One that an earlier file has gets this file's in front. */
static void name_case(ct_reader *self, const ct_node *name, const ct_crasher *crasher,
                      ct_case *item) {
    char *bare = ct_reader_text(self, "%s%s%s", name->text, crasher ? "/" : "",
                                crasher ? crasher->name : "");
    char *whole = bare ? ct_reader_text(self, "%s:%s", self->source.path, bare) : NULL;
    if (whole && !claim_name(self, whole))
        ct_refuse_at(&self->source, name->line, "the case name '%s' is repeated", bare);
    else if (whole)
        item->name = strdup(claim_name(self, bare) ? bare : whole);
    item->suite = self->source.path;
    item->name_in_suite = bare;
}

static bool add_case(ct_reader *self, const ct_node *name, const ct_node *crash) {
    size_t line = self->layers[CT_SCENARIO]->line;
    if (self->cases->count >= MOST_CASES)
        return ct_refuse_at(&self->source, line, "there are more than the limit of %d cases",
                            MOST_CASES);
    ct_scenario *scenario = ct_reader_scenario(self);
    const ct_key crash_key = ct_key_at(0);
    if (!scenario || (crash && !ct_reader_apply(self, &crash_key, crash, scenario)))
        return false;
    /* A scenario's own crash or send replaces either in the defaults. */
    if (!crash)
        scenario->crasher = NULL;
    else if (ct_node_get(self->layers[CT_SCENARIO], "crash") &&
             !ct_node_get(self->layers[CT_SCENARIO], "send"))
        scenario->sent_signal = 0;
    /* Defaults may say when and where to crash, and still serve a scenario that does not. */
    const ct_node *own = self->layers[CT_SCENARIO];
    if (!crash && !ct_node_get(own, "at"))
        scenario->at = NULL;
    if (!crash && !scenario->sent_signal && !ct_node_get(own, "ready") &&
        !ct_node_get(own, "thread"))
        scenario->ready = (ct_readiness){0};
    if (!scenario->command.words)
        return ct_refuse_at(&self->source, line, "the scenario has no command");
    ct_text cause = {0};
    bool is_sound = ct_scenario_complete(scenario, &cause) ||
                    ct_refuse_at(&self->source, line, "%s", ct_text_string(&cause));
    ct_text_free(&cause);
    ct_case *added = is_sound ? CT_PUSH(self->cases) : NULL;
    const ct_node *known = ct_reader_setting(self, "known-failure");
    if (!added)
        return false;
    *added = ct_scenario_case(scenario, NULL);
    added->known_failure = known ? known->text : NULL;
    name_case(self, name, scenario->crasher, added);
    return added->name != NULL;
}

static bool read_scenario(ct_reader *self, const ct_node *node) {
    if (!ct_check_mapping(&self->source, node, "a scenario", self->keys))
        return false;
    self->layers[CT_SCENARIO] = node;
    const ct_node *name = ct_node_get(node, "name");
    if (name && !ct_check_scalar(&self->source, name, "name"))
        return false;
    if (!name || !*name->text || strchr(name->text, '\n'))
        return ct_refuse_at(&self->source, node->line, "the scenario needs a name, on one line");
    const ct_node *crash =
        ct_node_get(node, "send") ? ct_node_get(node, "crash") : ct_reader_setting(self, "crash");
    const ct_node *crashes = NULL;
    size_t count = 1;
    bool is_read =
        !crash || ct_read_scalars(&self->source, crash, "crash", CT_MOST_ITEMS, &crashes, &count);
    for (size_t i = 0; is_read && i < count; i++)
        is_read = add_case(self, name, crashes ? &crashes[i] : NULL);
    return is_read;
}

/* Before the keys, since a newer format may well have new ones. */
static bool check_format(ct_reader *self, const ct_node *root) {
    for (size_t i = 0; root->kind == CT_NODE_MAPPING && i < root->children.count; i += 2) {
        const ct_node *key = &root->children.items[i];
        if (!key->text || strcasecmp(key->text, "format") != 0)
            continue;
        if (!ct_check_scalar(&self->source, &key[1], "format"))
            return false;
        if (strcmp(key[1].text, "1") != 0)
            return ct_refuse_at(&self->source, key->line,
                                "the format is '%.20s', but this crashtest reads only format %d",
                                key[1].text, CT_SUITE_FORMAT);
    }
    return true;
}

static bool read_root(ct_reader *self, const ct_node *root) {
    static const char *const keys[] = {"scenarios", "format", "defaults", "env", "requires", NULL};
    if (!check_format(self, root) || !ct_check_mapping(&self->source, root, "a suite", keys))
        return false;
    self->layers[CT_TOP] = root;
    self->layers[CT_DEFAULTS] = ct_node_get(root, "defaults");
    /* All keys but the name. They are tried even if every scenario has its own. */
    if (self->layers[CT_DEFAULTS] &&
        !(ct_check_mapping(&self->source, self->layers[CT_DEFAULTS], "defaults", self->keys + 1) &&
          ct_reader_scenario(self)))
        return false;
    const ct_node *scenarios = ct_node_get(root, "scenarios");
    if (!scenarios || scenarios->kind != CT_NODE_LIST || scenarios->children.count == 0)
        return ct_refuse_at(&self->source, scenarios ? scenarios->line : root->line,
                            "scenarios must be a list with at least one scenario");
    CT_EACH (scenario, &scenarios->children)
        if (!read_scenario(self, scenario))
            return false;
    return true;
}

bool ct_suites_read(ct_suites *suites, const char *path, const ct_text *bytes,
                    const ct_options *options, ct_cases *cases, ct_text *why) {
    const char *keys[CT_COUNT(suite_keys) + CT_KEY_LIMIT + 1] = {0};
    memcpy(keys, suite_keys, sizeof suite_keys);
    for (size_t i = 0; i < CT_KEY_LIMIT; i++)
        keys[CT_COUNT(suite_keys) + i] = ct_key_at(i).name;
    ct_reader self = {suites, {path, why}, .options = options, .cases = cases, .keys = keys};
    char *copy = ct_reader_own(&self, strdup(path));
    ct_node *root = copy ? CT_PUSH(&suites->trees) : NULL;
    if (!root)
        return false;
    self.folder = dirname(copy);
    size_t line = 0;
    ct_text cause = {0};
    bool is_parsed = ct_yaml_parse(bytes, root, &line, &cause) ||
                     ct_refuse_at(&self.source, line, "%s", ct_text_string(&cause));
    ct_text_free(&cause);
    return is_parsed && read_root(&self, root);
}

bool ct_suites_load(ct_suites *suites, const char *path, const ct_options *options, ct_cases *cases,
                    ct_text *why) {
    ct_text bytes = {0};
    int error = ct_text_add_file_within(&bytes, path, CT_YAML_LARGEST);
    if (error)
        ct_text_add(why, "%s: %s", path,
                    error == EFBIG ? "it is larger than the limit of 64 MiB" : strerror(error));
    bool is_loaded = !error && ct_suites_read(suites, path, &bytes, options, cases, why);
    ct_text_free(&bytes);
    return is_loaded;
}

static void keep_name(void *name) {
    (void)name;
}

void ct_suites_free(ct_suites *suites) {
    tdestroy(suites->names, keep_name);
    CT_EACH (scenario, &suites->scenarios)
        ct_scenario_free(*scenario);
    CT_EACH (block, &suites->blocks)
        free(*block);
    CT_EACH (tree, &suites->trees)
        ct_node_free(tree);
    free(suites->scenarios.items);
    free(suites->blocks.items);
    free(suites->trees.items);
}
