/* The command line. One table defines each option; parsing and help come from it. */
#ifndef CT_CLI_OPTIONS_OPTIONS_H
#define CT_CLI_OPTIONS_OPTIONS_H

#include "cli/options/shard.h"
#include "report/formats.h"
#include "scenario/scenario.h"

typedef CT_ARRAY(char *) ct_words;

enum {
    CT_FOR_CHECKS = 1,
    CT_FOR_RUN = 2,
    CT_FOR_SUITE = 4,
    CT_FOR_LIST = 8,
    CT_FOR_MARKERS = 16,
    CT_FOR_PROBE = 32,
    CT_NOT_REPLAYED = 0x10000 /* it only chooses cases, or says how they are reported */
};

typedef struct {
    const char *name;
    unsigned commands; /* the CT_FOR_* that it belongs to */
    char *value;       /* a copy of it as it was given, or NULL */
} ct_given_option;

typedef struct {
    const char *invoked_as;
    CT_ARRAY(ct_given_option) given;
    ct_scenario scenario;     /* what follows --, and the flags about it */
    const char *program_flag; /* one of those that was given, or NULL */
    ct_words operands;        /* the first, if any, names the command */
    ct_words modes;
    ct_words filters;
    ct_words skips;
    ct_settings settings;
    const char *hooks[CT_HOOK_COUNT]; /* for the subject, once that is chosen */
    size_t repeat;
    size_t jobs;
    ct_shard shard;
    const ct_format *format;
    const char *output;
    const char *baseline;
    bool help;
    bool version;
} ct_options;

/* The options point into `argv`, and may change its strings. On bad usage it complains and returns
 * false. Free the options either way. */
bool ct_options_parse(ct_options *options, int argc, char **argv);
void ct_options_free(ct_options *options);

/* One item of the help. Past the last of its list, the name is NULL. */
typedef struct {
    const char *name;
    const char *value; /* what an option takes, or NULL; for a command, all of its usage */
    const char *help;
} ct_usage;

ct_usage ct_option_usage(size_t index);

/* Adds a line for each option, under headings. */
void ct_options_add_help(ct_text *text);

#endif
