/* Checking the shape of a suite file's tree, with messages that name the file and the line. Each
 * that returns a bool returns false once it has added such a message. */
#ifndef CT_CLI_SUITE_SCHEMA_H
#define CT_CLI_SUITE_SCHEMA_H

#include "cli/suite/yaml.h"

typedef struct {
    const char *path;
    ct_text *why;
} ct_source;

bool ct_refuse_at(const ct_source *source, size_t line, const char *format, ...) CT_PRINTF(3);

/* Each key must be one of `names`, which ends with NULL, in any letter case, and come once. With
 * NULL for `names`, any key will do. `what` is for the messages. */
bool ct_check_mapping(const ct_source *source, const ct_node *node, const char *what,
                      const char *const *names);

/* The value of a key, or NULL. `mapping` may be NULL. */
const ct_node *ct_node_get(const ct_node *mapping, const char *name);

bool ct_check_scalar(const ct_source *source, const ct_node *node, const char *what);
bool ct_read_switch(const ct_source *source, const ct_node *node, const char *what, bool *is_on);

/* Takes one scalar, or a list of from 1 to `most` of them. */
bool ct_read_scalars(const ct_source *source, const ct_node *node, const char *what, size_t most,
                     const ct_node **items, size_t *count);

#endif
