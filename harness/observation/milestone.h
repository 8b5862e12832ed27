/* A point that a process gets to, as a user writes it: "quiet", "stdout:REGEX", "symbol:NAME". */
#ifndef CT_OBSERVATION_MILESTONE_H
#define CT_OBSERVATION_MILESTONE_H

#include <stdbool.h>

typedef enum {
    CT_READY_QUIET,
    CT_READY_STDOUT,
    CT_READY_STDERR,
    CT_READY_SYMBOL,
    CT_READY_AT_ONCE, /* it has no name */
} ct_ready_kind;

const char *ct_ready_kind_name(ct_ready_kind kind);

/* `*text` is what follows the colon, or NULL for "quiet". Returns false if it is malformed. */
bool ct_milestone_parse(const char *value, ct_ready_kind *kind, const char **text);

#endif
