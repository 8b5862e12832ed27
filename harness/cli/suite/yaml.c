#include "cli/suite/yaml.h"

#include "base/lazy.h"

#include <strings.h>
#include <yaml.h>

#define FUNCTIONS(X)                                                                               \
    X(yaml_parser_initialize)                                                                      \
    X(yaml_parser_set_input_string)                                                                \
    X(yaml_parser_parse)                                                                           \
    X(yaml_parser_delete)                                                                          \
    X(yaml_event_delete)
CT_LAZY_LIBRARY(libyaml, CT_SONAME_YAML, FUNCTIONS);

typedef struct {
    ct_node *root;
    ct_node *open[CT_YAML_DEEPEST]; /* a node does not move while it is open */
    size_t depth;
    size_t documents;
} builder;

static bool is_null(const yaml_event_t *event) {
    const char *text = (const char *)event->data.scalar.value;
    return event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
}

/* These two return NULL, or why the event cannot be taken. */
static const char *add_node(builder *tree, const yaml_event_t *event, ct_node_kind kind) {
    if (kind != CT_NODE_SCALAR && tree->depth == CT_YAML_DEEPEST)
        return "it is nested deeper than the limit of 16 levels";
    ct_node *node = tree->depth ? CT_PUSH(&tree->open[tree->depth - 1]->children) : tree->root;
    if (!node)
        return "out of memory";
    *node = (ct_node){.kind = kind, .line = event->start_mark.line + 1};
    if (kind != CT_NODE_SCALAR) {
        tree->open[tree->depth++] = node;
        return NULL;
    }
    node->kind = is_null(event) ? CT_NODE_NOTHING : CT_NODE_SCALAR;
    node->text = strdup((const char *)event->data.scalar.value);
    if (!node->text)
        return "out of memory";
    return strlen(node->text) == event->data.scalar.length ? NULL : "a value holds a NUL byte";
}

static const char *take(builder *tree, const yaml_event_t *event) {
    switch (event->type) {
    case YAML_DOCUMENT_START_EVENT:
        return tree->documents++ ? "a second document begins, but a file holds one" : NULL;
    case YAML_ALIAS_EVENT:
        return "an alias (*name) is not supported: share settings through defaults, and quote a "
               "value that begins with *";
    case YAML_SCALAR_EVENT:
        return add_node(tree, event, CT_NODE_SCALAR);
    case YAML_SEQUENCE_START_EVENT:
        return add_node(tree, event, CT_NODE_LIST);
    case YAML_MAPPING_START_EVENT:
        return add_node(tree, event, CT_NODE_MAPPING);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        tree->depth -= tree->depth > 0;
        return NULL;
    default:
        return NULL;
    }
}

/* A bad byte is found before lines are counted. */
static size_t line_of_problem(const yaml_parser_t *parser, const ct_text *bytes) {
    if (parser->error != YAML_READER_ERROR)
        return parser->problem_mark.line + 1;
    size_t line = 1;
    for (size_t i = 0; i < parser->problem_offset && i < bytes->size; i++)
        line += bytes->data[i] == '\n';
    return line;
}

/* libyaml's message does not name the characters that an editor or a paste leaves unseen. */
static const char *hint_for_line(const ct_text *bytes, size_t line) {
    const char *start = ct_text_string(bytes);
    for (; line > 1 && strchr(start, '\n'); line--)
        start = strchr(start, '\n') + 1;
    if (start[strspn(start, " ")] == '\t')
        return "; the line is indented with a tab, and YAML takes only spaces";
    if (strncmp(start, "```", 3) == 0)
        return "; remove the Markdown fence";
    size_t through_line = (size_t)(start - ct_text_string(bytes)) + strcspn(start, "\n");
    return memmem(ct_text_string(bytes), through_line, ":\xc2\xa0", 3)
               ? "; here or above, a no-break space follows a colon"
               : "";
}

static bool read_events(yaml_parser_t *parser, const ct_text *bytes, ct_node *root, size_t *line,
                        ct_text *why) {
    builder tree = {.root = root};
    for (bool is_over = false; !is_over;) {
        yaml_event_t event;
        if (!libyaml.yaml_parser_parse(parser, &event)) {
            *line = line_of_problem(parser, bytes);
            ct_text_add(why, "this is not valid YAML: %s%s%s",
                        parser->problem ? parser->problem : "out of memory",
                        parser->context ? ", " : "", parser->context ? parser->context : "");
            ct_text_add(why, "%s", hint_for_line(bytes, *line));
            return false;
        }
        const char *refusal = take(&tree, &event);
        *line = event.start_mark.line + 1;
        is_over = event.type == YAML_STREAM_END_EVENT;
        libyaml.yaml_event_delete(&event);
        if (refusal) {
            ct_text_add(why, "%s", refusal);
            return false;
        }
    }
    return true;
}

bool ct_yaml_parse(const ct_text *bytes, ct_node *root, size_t *line, ct_text *why) {
    *root = (ct_node){.line = 1};
    *line = 1;
    if (!ct_lazy_open(&libyaml_library)) {
        ct_text_add(why, "%s", ct_lazy_error());
        return false;
    }
    yaml_parser_t parser;
    bool parsed = libyaml.yaml_parser_initialize(&parser);
    if (parsed) {
        libyaml.yaml_parser_set_input_string(&parser, (const unsigned char *)ct_text_string(bytes),
                                             bytes->size);
        parsed = read_events(&parser, bytes, root, line, why);
        libyaml.yaml_parser_delete(&parser);
    } else {
        ct_text_add(why, "out of memory");
    }
    ct_lazy_close(&libyaml_library);
    return parsed;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
void ct_node_free(ct_node *node) {
    CT_EACH (child, &node->children)
        ct_node_free(child);
    free(node->children.items);
    free(node->text);
}
