/* The settings of a scenario. Each is both a flag of `run` and a key of a suite file. */
#ifndef CT_CLI_OPTIONS_KEYS_H
#define CT_CLI_OPTIONS_KEYS_H

#include "scenario/scenario.h"

typedef struct ct_key ct_key;

struct ct_key {
    const char *name;  /* NULL past the last */
    const char *value; /* what it takes, for the help; NULL for a switch */
    const char *help;
    /* The scenario borrows `value`, which may be changed. On failure `why` says what it takes.
     * With CT_KEY_IN_FILE, it may also succeed with a `why`, which spoils only the scenario. */
    bool (*set)(ct_scenario *scenario, const ct_key *key, char *value, ct_text *why);
    unsigned uses; /* CT_KEY_* */
    int clause;    /* its kind, for an expectation */
};

enum {
    CT_KEY_REPEATS = 1,    /* it may be given several times, or as a list */
    CT_KEY_FOR_CHECKS = 2, /* it is also a flag of the built-in checks on a program */
    CT_KEY_FOR_SUITES = 4, /* it is also a flag of `suite`, for every scenario */
    CT_KEY_SEEN_VALUE = 8, /* the caller adds it for a value that this key has taken before */
    CT_KEY_IN_FILE = 16,   /* the caller adds it for a value from a suite file */
};

enum { CT_KEY_LIMIT = 48 };

ct_key ct_key_at(size_t index);

/* Reads a number of seconds. */
bool ct_parse_timeout(const char *value, int *milliseconds, ct_text *why);

#endif
