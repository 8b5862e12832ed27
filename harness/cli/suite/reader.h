/* Reading one scenario's settings from the layers of a suite file. Whatever fails has added a
 * message to the source. */
#ifndef CT_CLI_SUITE_READER_H
#define CT_CLI_SUITE_READER_H

#include "cli/options/keys.h"
#include "cli/options/options.h"
#include "cli/suite/schema.h"

/* From the least specific to the most: the file, its defaults, and the scenario being read. */
enum { CT_TOP, CT_DEFAULTS, CT_SCENARIO, CT_LAYERS };

enum { CT_MOST_ITEMS = 32 };

/* What the cases of suite files point at. All zeroes is empty. */
typedef struct {
    CT_ARRAY(ct_node) trees;
    CT_ARRAY(ct_scenario *) scenarios;
    CT_ARRAY(void *) blocks;
    void *names; /* of the cases so far, as a tsearch tree */
} ct_suites;

typedef struct {
    ct_suites *suites;
    ct_source source;
    const char *folder;
    const ct_options *options;
    ct_cases *cases;
    const char *const *keys; /* of a scenario, with the name first; it ends with NULL */
    const ct_node *layers[CT_LAYERS];
} ct_reader;

/* Hands a block from malloc to the suites. Returns it, or NULL. */
void *ct_reader_own(ct_reader *self, void *block);
char *ct_reader_text(ct_reader *self, const char *format, ...) CT_PRINTF(2);

/* The scenario's own value, or else the default, or NULL. */
const ct_node *ct_reader_setting(const ct_reader *self, const char *name);

bool ct_reader_apply(ct_reader *self, const ct_key *key, const ct_node *node,
                     ct_scenario *scenario);

/* Returns a new scenario with every setting applied, or NULL. */
ct_scenario *ct_reader_scenario(ct_reader *self);

#endif
