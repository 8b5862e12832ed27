#include "cli/suite/schema.h"

#include <ctype.h>
#include <strings.h>

enum { MOST_KEYS = 256, COMPARED = 64 };

bool ct_refuse_at(const ct_source *source, size_t line, const char *format, ...) {
    ct_text_add(source->why, "%s:%zu: ", source->path, line);
    va_list arguments;
    va_start(arguments, format);
    ct_text_vadd(source->why, format, arguments);
    va_end(arguments);
    return false;
}

static const char *kind_name(const ct_node *node) {
    static const char *const names[] = {"nothing", "a single value", "a list", "a mapping"};
    return names[node->kind];
}

static size_t least(size_t one, size_t other) {
    return one < other ? one : other;
}

static size_t edit_distance(const char *typed, const char *name) {
    size_t row[COMPARED + 1];
    size_t length = strnlen(name, COMPARED);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; typed[i] && i < COMPARED; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)typed[i]) != name[j - 1]);
            diagonal = row[j];
            row[j] = least(replaced, least(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static bool check_name(const ct_source *source, const ct_node *key, const char *what,
                       const char *const *names) {
    const char *nearest = names[0];
    for (const char *const *name = names; *name; name++)
        if (strcasecmp(*name, key->text) == 0)
            return true;
    for (const char *const *name = names; *name; name++) {
        /* "signal" is nearer to "expect-signal" than its distance says. */
        const char *dash = strchr(*name, '-');
        if (dash && strcasecmp(dash + 1, key->text) == 0) {
            nearest = *name;
            break;
        }
        if (edit_distance(key->text, *name) < edit_distance(key->text, nearest))
            nearest = *name;
    }
    return ct_refuse_at(source, key->line,
                        "unknown key '%.80s' in %s; the nearest valid key is '%s'", key->text, what,
                        nearest);
}

bool ct_check_mapping(const ct_source *source, const ct_node *node, const char *what,
                      const char *const *names) {
    if (node->kind != CT_NODE_MAPPING)
        return ct_refuse_at(source, node->line, "%s must be a mapping of keys to values, not %s",
                            what, kind_name(node));
    const ct_node *keys = node->children.items;
    for (size_t i = 0; i < node->children.count; i += 2) {
        if (i == 2 * (size_t)MOST_KEYS)
            return ct_refuse_at(source, keys[i].line, "%s has more than the limit of %d keys", what,
                                MOST_KEYS);
        if (!ct_check_scalar(source, &keys[i], "a key") ||
            (names && !check_name(source, &keys[i], what, names)))
            return false;
        for (size_t earlier = 0; earlier < i; earlier += 2)
            if ((names ? strcasecmp : strcmp)(keys[earlier].text, keys[i].text) == 0)
                return ct_refuse_at(source, keys[i].line,
                                    "the key '%s' is repeated; it is on line %zu already",
                                    keys[i].text, keys[earlier].line);
    }
    return true;
}

const ct_node *ct_node_get(const ct_node *mapping, const char *name) {
    for (size_t i = 0; mapping && i < mapping->children.count; i += 2)
        if (strcasecmp(mapping->children.items[i].text, name) == 0)
            return &mapping->children.items[i + 1];
    return NULL;
}

/* Every value is text here, so a word such as null is that word. */
bool ct_check_scalar(const ct_source *source, const ct_node *node, const char *what) {
    return node->kind == CT_NODE_SCALAR ||
           (node->kind == CT_NODE_NOTHING && isalpha((unsigned char)*node->text)) ||
           ct_refuse_at(source, node->line, "%s must be a single value, not %s", what,
                        kind_name(node));
}

bool ct_read_switch(const ct_source *source, const ct_node *node, const char *what, bool *is_on) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; node->kind == CT_NODE_SCALAR && i < CT_COUNT(words); i++) {
        *is_on = i % 2;
        if (strcasecmp(node->text, words[i]) == 0)
            return true;
    }
    return ct_refuse_at(source, node->line, "%s must be true or false", what);
}

bool ct_read_scalars(const ct_source *source, const ct_node *node, const char *what, size_t most,
                     const ct_node **items, size_t *count) {
    bool is_list = node->kind == CT_NODE_LIST && most > 1;
    *items = is_list ? node->children.items : node;
    *count = is_list ? node->children.count : 1;
    if (*count == 0 || *count > most)
        return ct_refuse_at(source, node->line, "%s must have from 1 to %zu items", what, most);
    for (size_t i = 0; i < *count; i++)
        if (!ct_check_scalar(source, &(*items)[i], what))
            return false;
    return true;
}
