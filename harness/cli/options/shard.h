/* Splitting a run across machines: --shard=I/N, and the variables that Bazel sets. */
#ifndef CT_CLI_OPTIONS_SHARD_H
#define CT_CLI_OPTIONS_SHARD_H

#include "run/case.h"

typedef struct {
    size_t index; /* from 0 */
    size_t count; /* 0 for no sharding */
} ct_shard;

/* These two complain and return false if what they read is malformed. */
bool ct_shard_parse(ct_shard *shard, const char *value);

/* Uses Bazel's variables unless the shard is set already. Either way it takes them out of the
 * environment, so that a program under test does not shard itself by them too. */
bool ct_shard_from_environment(ct_shard *shard);

/* Keeps every Nth case, so that the slow ones of a mode are spread out. */
void ct_shard_cases(ct_cases *cases, ct_shard shard);

#endif
