#include "cli/suite/reader.h"

#include "probe/probe.h"

#include <stdio.h>

enum { MOST_WORDS = 1024 };

void *ct_reader_own(ct_reader *self, void *block) {
    void **slot = block ? CT_PUSH(&self->suites->blocks) : NULL;
    if (slot)
        return *slot = block;
    free(block);
    ct_refuse_at(&self->source, 1, "out of memory");
    return NULL;
}

char *ct_reader_text(ct_reader *self, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return ct_reader_own(self, size < 0 ? NULL : text);
}

const ct_node *ct_reader_setting(const ct_reader *self, const char *name) {
    const ct_node *own_value = ct_node_get(self->layers[CT_SCENARIO], name);
    return own_value ? own_value : ct_node_get(self->layers[CT_DEFAULTS], name);
}

/* A default is met once for each case, and must be worked out only once if loading is to stay
 * linear. */
static void *remember(const ct_node *node, void *meaning) {
    return ((ct_node *)node)->meaning = meaning;
}

/* Returns the text of a refusal that makes a scenario an error, but leaves the file open. */
static char *spoil(ct_reader *self, const ct_node *node, const char *key, const char *cause) {
    return ct_reader_text(self, "%s:%zu: %s %s", self->source.path, node->line, key, cause);
}

/* The node then means its refusal, or "". */
bool ct_reader_apply(ct_reader *self, const ct_key *key, const ct_node *node,
                     ct_scenario *scenario) {
    ct_key used = *key;
    used.uses |= CT_KEY_IN_FILE | (node->meaning ? CT_KEY_SEEN_VALUE : 0U);
    ct_text cause = {0};
    bool applied =
        key->set(scenario, &used, node->text, &cause) ||
        ct_refuse_at(&self->source, node->line, "%s %s", key->name, ct_text_string(&cause));
    if (applied && !node->meaning)
        applied = remember(node, cause.size ? spoil(self, node, key->name, cause.data) : "");
    if (applied && *(char *)node->meaning)
        scenario->refusal = node->meaning;
    ct_text_free(&cause);
    return applied;
}

static bool apply_key(ct_reader *self, const ct_key *key, const ct_node *node,
                      ct_scenario *scenario) {
    bool is_on = false;
    if (!key->value)
        return ct_read_switch(&self->source, node, key->name, &is_on) &&
               (!is_on || ct_reader_apply(self, key, node, scenario));
    const ct_node *items = NULL;
    size_t count = 0;
    bool may_be_list = (key->uses & CT_KEY_REPEATS) || strcmp(key->name, "crash") == 0;
    bool applied = ct_read_scalars(&self->source, node, key->name, may_be_list ? CT_MOST_ITEMS : 1,
                                   &items, &count);
    for (size_t i = 0; applied && i < count; i++)
        applied = ct_reader_apply(self, key, &items[i], scenario);
    return applied;
}

static bool read_command(ct_reader *self, const ct_node *node, ct_command *command) {
    const ct_node *items = NULL;
    size_t count = 0;
    if (node->kind != CT_NODE_LIST)
        return ct_refuse_at(&self->source, node->line,
                            "command must be a list of arguments, such as [python3, idle.py]; it "
                            "never passes through a shell");
    if ((command->words = node->meaning))
        return true;
    char **words = ct_read_scalars(&self->source, node, "command", MOST_WORDS, &items, &count)
                       ? ct_reader_own(self, calloc(count + 1, sizeof(char *)))
                       : NULL;
    for (size_t i = 0; words && i < count; i++)
        words[i] = items[i].text;
    command->words = remember(node, words);
    return words != NULL;
}

static bool read_variable(ct_reader *self, const ct_node *name, const ct_node *value) {
    if (!*name->text || strchr(name->text, '='))
        return ct_refuse_at(&self->source, name->line, "'%s' cannot be a variable's name",
                            name->text);
    return ct_check_scalar(&self->source, value, "a variable's value") &&
           remember(value, ct_reader_text(self, "%s=%s", name->text, value->text));
}

/* The `env` of a layer means its variables after those that it inherits. */
static bool read_variables(ct_reader *self, const ct_node *env, char *const *inherited) {
    if (!ct_check_mapping(&self->source, env, "env", NULL))
        return false;
    size_t count = 0;
    while (inherited && inherited[count])
        count++;
    char **settings =
        ct_reader_own(self, calloc(count + env->children.count / 2 + 1, sizeof(char *)));
    if (settings && count)
        memcpy(settings, inherited, count * sizeof(char *));
    for (size_t i = 0; settings && i < env->children.count; i += 2) {
        const ct_node *value = &env->children.items[i + 1];
        if (!read_variable(self, value - 1, value))
            return false;
        settings[count++] = value->meaning;
    }
    return remember(env, settings) != NULL;
}

static bool read_environment(ct_reader *self, ct_command *command) {
    for (size_t layer = 0; layer < CT_COUNT(self->layers); layer++) {
        const ct_node *env = ct_node_get(self->layers[layer], "env");
        if (env && !env->meaning && !read_variables(self, env, command->environment))
            return false;
        command->environment = env ? env->meaning : command->environment;
    }
    return true;
}

/* One of the probe's names, or else a program. Returns why it is lacking, "" or NULL on error. */
static char *try_requirement(ct_reader *self, const ct_node *node, const ct_command *command) {
    ct_text why = {0};
    ct_text path = {0};
    ct_probe_answer answer = ct_probe_name(node->text, &self->options->settings, &why);
    if (answer == CT_PROBE_UNKNOWN && ct_command_locate(command, node->text, &path) != 0) {
        answer = CT_PROBE_LACKS;
        ct_text_add(&why, "it is not installed");
    }
    char *lack = NULL;
    if (answer == CT_PROBE_MALFORMED)
        ct_refuse_at(&self->source, node->line, "requires cannot take '%.80s': %s", node->text,
                     ct_text_string(&why));
    else if (answer == CT_PROBE_FAILED)
        ct_refuse_at(&self->source, node->line, "cannot probe for '%.80s': %s", node->text,
                     ct_text_string(&why));
    else if (answer == CT_PROBE_LACKS)
        lack = ct_reader_text(self, "it requires %.200s, but %s", node->text, ct_text_string(&why));
    else
        lack = "";
    ct_text_free(&path);
    ct_text_free(&why);
    return lack;
}

/* Not "a, b", "a b" or "a>=2". A path may have spaces, though not before another path. */
static bool is_one_name(const char *name) {
    bool is_path = *name == '/' || *name == '.';
    return *name && !strpbrk(name, is_path ? ",;|&<>\n" : ",;|&<>=$* \t\n") && !strstr(name, " /");
}

static bool read_requirement(ct_reader *self, const ct_node *node, ct_scenario *scenario) {
    bool has_own_path = ct_node_get(ct_node_get(self->layers[CT_SCENARIO], "env"), "PATH");
    char *lack = node->meaning && !has_own_path ? node->meaning
                                                : try_requirement(self, node, &scenario->command);
    if (!has_own_path)
        remember(node, lack);
    if (lack && *lack && !is_one_name(node->text))
        return (scenario->refusal = spoil(self, node, "requires",
                                          "takes one name, or a list such as [a, b]")) != NULL;
    if (lack && *lack && !scenario->skip)
        scenario->skip = lack;
    return lack != NULL;
}

static bool read_requirements(ct_reader *self, ct_scenario *scenario) {
    for (size_t layer = 0; layer < CT_COUNT(self->layers); layer++) {
        const ct_node *node = ct_node_get(self->layers[layer], "requires");
        const ct_node *items = NULL;
        size_t count = 0;
        if (node &&
            !ct_read_scalars(&self->source, node, "requires", CT_MOST_ITEMS, &items, &count))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!read_requirement(self, &items[i], scenario))
                return false;
    }
    return true;
}

static bool read_timeout(ct_reader *self, const ct_node *node, ct_scenario *scenario) {
    ct_text cause = {0};
    bool valid = ct_check_scalar(&self->source, node, "timeout") &&
                 (ct_parse_timeout(node->text, &scenario->timeout_ms, &cause) ||
                  ct_refuse_at(&self->source, node->line, "timeout %s", ct_text_string(&cause)));
    ct_text_free(&cause);
    return valid;
}

static bool read_known_failure(ct_reader *self, const ct_node *node) {
    bool is_on = false;
    ct_text ignored = {0};
    bool is_switch = ct_read_switch(&(ct_source){"", &ignored}, node, "", &is_on);
    ct_text_free(&ignored);
    return ct_check_scalar(&self->source, node, "known-failure") &&
           ((*node->text && !is_switch) ||
            ct_refuse_at(&self->source, node->line, "known-failure takes the reason, in words"));
}

ct_scenario *ct_reader_scenario(ct_reader *self) {
    ct_scenario *scenario = ct_reader_own(self, calloc(1, sizeof *scenario));
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    ct_scenario **slot = scenario ? CT_PUSH(&self->suites->scenarios) : NULL;
    if (!slot)
        return NULL;
    *slot = scenario;
    scenario->command.folder = self->folder;
    const ct_node *node;
    ct_key key;
    for (size_t i = 0; (key = ct_key_at(i)).name; i++)
        if ((node = ct_reader_setting(self, key.name)) && !apply_key(self, &key, node, scenario))
            return NULL;
    if (scenario->artifacts && *scenario->artifacts != '/' &&
        !(scenario->artifacts =
              ct_reader_text(self, "%s/%.4096s", self->folder, scenario->artifacts)))
        return NULL;
    scenario->artifacts =
        self->options->scenario.artifacts ? self->options->scenario.artifacts : scenario->artifacts;
    scenario->command.scratch |= self->options->scenario.command.scratch;
    bool is_read =
        (!(node = ct_reader_setting(self, "command")) ||
         read_command(self, node, &scenario->command)) &&
        (!(node = ct_reader_setting(self, "timeout")) || read_timeout(self, node, scenario)) &&
        (!(node = ct_reader_setting(self, "known-failure")) || read_known_failure(self, node)) &&
        read_environment(self, &scenario->command) && read_requirements(self, scenario);
    return is_read ? scenario : NULL;
}
