#include "cli/suite.h"

#include "checks/probe.h"
#include "cli/keys.h"
#include "cli/schema.h"

#include <errno.h>
#include <libgen.h>
#include <search.h>
#include <stdio.h>
#include <strings.h>

enum { MOST_WORDS = 1024, MOST_ITEMS = 32, MOST_CASES = 100000 };

/* The keys that only a suite has. */
static const char *const suite_keys[] = {"name", "command",  "timeout",
                                         "env",  "requires", "known-failure"};

typedef struct {
    ct_suites *suites;
    ct_source source;
    const char *folder;
    const ct_options *options;
    ct_cases *cases;
    const char *keys[CT_COUNT(suite_keys) + CT_KEY_LIMIT + 1];
    /* From the least specific to the most: the file, its defaults, and the scenario being read. */
    const ct_node *layers[3];
} reader;

enum { TOP, DEFAULTS, SCENARIO };

/* Takes over a block from malloc. Returns it, or NULL with a message. */
static void *own(reader *self, void *block) {
    void **slot = block ? CT_PUSH(&self->suites->blocks) : NULL;
    if (slot)
        return *slot = block;
    free(block);
    ct_refuse_at(&self->source, 1, "out of memory");
    return NULL;
}

CT_PRINTF(2) static char *own_text(reader *self, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return own(self, size < 0 ? NULL : text);
}

static const ct_node *setting(const reader *self, const char *name) {
    const ct_node *own_value = ct_node_get(self->layers[SCENARIO], name);
    return own_value ? own_value : ct_node_get(self->layers[DEFAULTS], name);
}

static bool apply_value(reader *self, const ct_key *key, const ct_node *node,
                        ct_scenario *scenario) {
    ct_text cause = {0};
    bool applied =
        key->set(scenario, key, node->text, &cause) ||
        ct_refuse_at(&self->source, node->line, "%s %s", key->name, ct_text_string(&cause));
    ct_text_free(&cause);
    return applied;
}

static bool apply_key(reader *self, const ct_key *key, const ct_node *node, ct_scenario *scenario) {
    bool is_on = false;
    if (!key->value)
        return ct_read_switch(&self->source, node, key->name, &is_on) &&
               (!is_on || apply_value(self, key, node, scenario));
    const ct_node *items = NULL;
    size_t count = 0;
    bool may_be_list = (key->uses & CT_KEY_REPEATS) || strcmp(key->name, "crash") == 0;
    bool applied = ct_read_scalars(&self->source, node, key->name, may_be_list ? MOST_ITEMS : 1,
                                   &items, &count);
    for (size_t i = 0; applied && i < count; i++)
        applied = apply_value(self, key, &items[i], scenario);
    return applied;
}

static bool read_command(reader *self, const ct_node *node, ct_command *command) {
    const ct_node *items = NULL;
    size_t count = 0;
    if (node->kind != CT_NODE_LIST)
        return ct_refuse_at(&self->source, node->line,
                            "command must be a list of arguments, such as [python3, idle.py]; it "
                            "never passes through a shell");
    char **words = ct_read_scalars(&self->source, node, "command", MOST_WORDS, &items, &count)
                       ? own(self, calloc(count + 1, sizeof(char *)))
                       : NULL;
    for (size_t i = 0; words && i < count; i++)
        words[i] = items[i].text;
    command->words = words;
    return words != NULL;
}

/* Joins each variable to its value in the tree itself, once, however many scenarios share it. */
static bool read_variable(reader *self, const ct_node *pair, char **joined) {
    ct_node *value = (ct_node *)&pair[1];
    if (!*pair->text || strchr(pair->text, '='))
        return ct_refuse_at(&self->source, pair->line, "'%s' cannot be a variable's name",
                            pair->text);
    if (!value->joined && ct_check_scalar(&self->source, value, "a variable's value"))
        value->joined = own_text(self, "%s=%s", pair->text, value->text);
    *joined = value->joined;
    return *joined != NULL;
}

static bool read_environment(reader *self, ct_command *command) {
    const ct_node *mappings[CT_COUNT(self->layers)];
    size_t count = 0;
    for (size_t layer = 0; layer < CT_COUNT(mappings); layer++) {
        mappings[layer] = ct_node_get(self->layers[layer], "env");
        if (mappings[layer] && !ct_check_mapping(&self->source, mappings[layer], "env", NULL))
            return false;
        count += mappings[layer] ? mappings[layer]->children.count / 2 : 0;
    }
    char **settings = own(self, calloc(count + 1, sizeof(char *)));
    command->environment = settings;
    for (size_t layer = 0; settings && layer < CT_COUNT(mappings); layer++)
        for (size_t i = 0; mappings[layer] && i < mappings[layer]->children.count; i += 2)
            if (!read_variable(self, &mappings[layer]->children.items[i], settings++))
                return false;
    return settings != NULL;
}

/* One of the probe's names, or else a program. */
static bool read_requirement(reader *self, const ct_node *node, ct_scenario *scenario) {
    ct_text why = {0};
    ct_text path = {0};
    ct_probe_answer answer = ct_probe_name(node->text, &self->options->settings, &why);
    if (answer == CT_PROBE_UNKNOWN &&
        ct_command_locate(&scenario->command, node->text, &path) != 0) {
        answer = CT_PROBE_LACKS;
        ct_text_add(&why, "it is not installed");
    }
    bool is_read = answer != CT_PROBE_MALFORMED ||
                   ct_refuse_at(&self->source, node->line, "requires cannot take '%.80s': %s",
                                node->text, ct_text_string(&why));
    if (answer == CT_PROBE_LACKS && !scenario->skip) {
        scenario->skip =
            own_text(self, "it requires %.200s, but %s", node->text, ct_text_string(&why));
        is_read = scenario->skip != NULL;
    }
    ct_text_free(&path);
    ct_text_free(&why);
    return is_read;
}

static bool read_requirements(reader *self, ct_scenario *scenario) {
    for (size_t layer = 0; layer < CT_COUNT(self->layers); layer++) {
        const ct_node *node = ct_node_get(self->layers[layer], "requires");
        const ct_node *items = NULL;
        size_t count = 0;
        if (node && !ct_read_scalars(&self->source, node, "requires", MOST_ITEMS, &items, &count))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!read_requirement(self, &items[i], scenario))
                return false;
    }
    return true;
}

static bool read_timeout(reader *self, const ct_node *node, ct_scenario *scenario) {
    ct_text cause = {0};
    bool valid = ct_check_scalar(&self->source, node, "timeout") &&
                 (ct_parse_timeout(node->text, &scenario->timeout_ms, &cause) ||
                  ct_refuse_at(&self->source, node->line, "timeout %s", ct_text_string(&cause)));
    ct_text_free(&cause);
    return valid;
}

static bool read_known_failure(reader *self, const ct_node *node) {
    bool is_on = false;
    ct_text ignored = {0};
    bool is_switch = ct_read_switch(&(ct_source){"", &ignored}, node, "", &is_on);
    ct_text_free(&ignored);
    return ct_check_scalar(&self->source, node, "known-failure") &&
           ((*node->text && !is_switch) ||
            ct_refuse_at(&self->source, node->line, "known-failure takes the reason, in words"));
}

/* Returns a new scenario with every setting applied, or NULL. */
static ct_scenario *read_settings(reader *self) {
    ct_scenario *scenario = own(self, calloc(1, sizeof *scenario));
    ct_scenario **slot = scenario ? CT_PUSH(&self->suites->scenarios) : NULL;
    if (!slot)
        return NULL;
    *slot = scenario;
    scenario->command.folder = self->folder;
    const ct_node *node;
    ct_key key;
    for (size_t i = 0; (key = ct_key_at(i)).name; i++)
        if ((node = setting(self, key.name)) && !apply_key(self, &key, node, scenario))
            return NULL;
    if (scenario->artifacts && *scenario->artifacts != '/' &&
        !(scenario->artifacts = own_text(self, "%s/%.4096s", self->folder, scenario->artifacts)))
        return NULL;
    scenario->artifacts =
        self->options->scenario.artifacts ? self->options->scenario.artifacts : scenario->artifacts;
    scenario->command.scratch |= self->options->scenario.command.scratch;
    bool is_read =
        (!(node = setting(self, "command")) || read_command(self, node, &scenario->command)) &&
        (!(node = setting(self, "timeout")) || read_timeout(self, node, scenario)) &&
        (!(node = setting(self, "known-failure")) || read_known_failure(self, node)) &&
        read_environment(self, &scenario->command) && read_requirements(self, scenario);
    return is_read ? scenario : NULL;
}

static int compare_names(const void *one, const void *other) {
    return strcmp(one, other);
}

/* Returns whether the name is new. */
static bool claim_name(reader *self, const char *name) {
    const char *const *known = tsearch(name, &self->suites->names, compare_names);
    return known && *known == name;
}

/* Within a file a name must be unique. One that an earlier file has gets this file's in front. */
static char *name_case(reader *self, const ct_node *name, const ct_crasher *crasher) {
    char *bare =
        own_text(self, "%s%s%s", name->text, crasher ? "/" : "", crasher ? crasher->name : "");
    char *whole = bare ? own_text(self, "%s:%s", self->source.path, bare) : NULL;
    if (whole && !claim_name(self, whole))
        ct_refuse_at(&self->source, name->line, "the case name '%s' is repeated", bare);
    else if (whole)
        return strdup(claim_name(self, bare) ? bare : whole);
    return NULL;
}

static bool add_case(reader *self, const ct_node *name, const ct_node *crash) {
    size_t line = self->layers[SCENARIO]->line;
    if (self->cases->count >= MOST_CASES)
        return ct_refuse_at(&self->source, line, "there are more than the limit of %d cases",
                            MOST_CASES);
    ct_scenario *scenario = read_settings(self);
    const ct_key crash_key = ct_key_at(0);
    if (!scenario || (crash && !apply_value(self, &crash_key, crash, scenario)))
        return false;
    if (!scenario->command.words)
        return ct_refuse_at(&self->source, line, "the scenario has no command");
    ct_text cause = {0};
    bool is_sound = ct_scenario_complete(scenario, &cause) ||
                    ct_refuse_at(&self->source, line, "%s", ct_text_string(&cause));
    ct_text_free(&cause);
    ct_case *added = is_sound ? CT_PUSH(self->cases) : NULL;
    const ct_node *known = setting(self, "known-failure");
    if (added)
        *added = ct_scenario_case(scenario, name_case(self, name, scenario->crasher));
    if (added && known)
        added->known_failure = known->text;
    return added && added->name;
}

static bool read_scenario(reader *self, const ct_node *node) {
    if (!ct_check_mapping(&self->source, node, "a scenario", self->keys))
        return false;
    self->layers[SCENARIO] = node;
    const ct_node *name = ct_node_get(node, "name");
    if (name && !ct_check_scalar(&self->source, name, "name"))
        return false;
    if (!name || !*name->text || strchr(name->text, '\n'))
        return ct_refuse_at(&self->source, node->line, "the scenario needs a name, on one line");
    const ct_node *crash = setting(self, "crash");
    const ct_node *crashes = NULL;
    size_t count = 1;
    bool is_read =
        !crash || ct_read_scalars(&self->source, crash, "crash", MOST_ITEMS, &crashes, &count);
    for (size_t i = 0; is_read && i < count; i++)
        is_read = add_case(self, name, crashes ? &crashes[i] : NULL);
    return is_read;
}

/* Before the keys, since a newer format may well have new ones. */
static bool check_format(reader *self, const ct_node *root) {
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

static bool read_root(reader *self, const ct_node *root) {
    static const char *const keys[] = {"scenarios", "format", "defaults", "env", "requires", NULL};
    if (!check_format(self, root) || !ct_check_mapping(&self->source, root, "a suite", keys))
        return false;
    self->layers[TOP] = root;
    self->layers[DEFAULTS] = ct_node_get(root, "defaults");
    /* All keys but the name. They are tried even if every scenario has its own. */
    if (self->layers[DEFAULTS] &&
        !(ct_check_mapping(&self->source, self->layers[DEFAULTS], "defaults", self->keys + 1) &&
          read_settings(self)))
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
    reader self = {.suites = suites, .source = {path, why}, .options = options, .cases = cases};
    memcpy(self.keys, suite_keys, sizeof suite_keys);
    for (size_t i = 0; i < CT_KEY_LIMIT; i++)
        self.keys[CT_COUNT(suite_keys) + i] = ct_key_at(i).name;
    char *copy = own(&self, strdup(path));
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
                    error == EFBIG ? "it is larger than the limit of 1 MiB" : strerror(error));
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
