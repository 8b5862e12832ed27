/* The command line. One table defines each option; parsing and help come from it. */
#ifndef CT_CLI_OPTIONS_H
#define CT_CLI_OPTIONS_H

#include "checks/case.h"
#include "report/report.h"

typedef CT_ARRAY(char *) ct_words;

typedef struct {
    ct_words operands; /* the first, if any, names the command */
    ct_words modes;
    ct_words filters;
    ct_words skips;
    ct_settings settings;
    size_t repeat;
    size_t jobs;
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

/* Adds a line for each option. */
void ct_options_add_help(ct_text *text);

#endif
