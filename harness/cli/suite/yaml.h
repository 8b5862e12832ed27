/* One YAML document as a tree, within limits that keep reading it linear. */
#ifndef CT_CLI_SUITE_YAML_H
#define CT_CLI_SUITE_YAML_H

#include "base/array.h"
#include "base/text.h"

enum { CT_YAML_LARGEST = 64 * 1024 * 1024, CT_YAML_DEEPEST = 16 };

typedef enum { CT_NODE_NOTHING, CT_NODE_SCALAR, CT_NODE_LIST, CT_NODE_MAPPING } ct_node_kind;

typedef struct ct_node {
    ct_node_kind kind;
    size_t line;                       /* from 1 */
    char *text;                        /* of a scalar, or of nothing: as it was written */
    void *meaning;                     /* for the tree's user: what it made of the node */
    CT_ARRAY(struct ct_node) children; /* of a mapping: a key, its value, a key, ... */
} ct_node;

/* On failure it sets `*line` and adds the cause to `why`. Free the root either way. */
bool ct_yaml_parse(const ct_text *bytes, ct_node *root, size_t *line, ct_text *why);

void ct_node_free(ct_node *node);

#endif
