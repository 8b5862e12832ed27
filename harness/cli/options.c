#include "cli/options.h"

#include "cli/complain.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <sched.h>
#include <strings.h>

enum { DEFAULT_TIMEOUT_MS = 10000, LONGEST_TIMEOUT_S = 86400, MOST_JOBS = 256 };
#define MOST_REPEATS 1000000000

static bool add_word(ct_words *words, char *word) {
    char **slot = CT_PUSH(words);
    if (slot)
        *slot = word;
    return slot || ct_complain("out of memory");
}

static bool set_modes(ct_options *options, char *value) {
    for (char *mode; (mode = strsep(&value, ","));)
        if (!add_word(&options->modes, mode))
            return false;
    return true;
}

static bool set_filter(ct_options *options, char *value) {
    return add_word(&options->filters, value);
}

static bool set_skip(ct_options *options, char *value) {
    return add_word(&options->skips, value);
}

static bool set_handler(ct_options *options, char *value) {
    ct_subject *subject = &options->settings.subject;
    char *colon = strrchr(value, ':');
    if (!colon || colon == value || !colon[1])
        return ct_complain("--handler takes LIB:SYMBOL, such as ./libvm.so:install, not '%s'",
                           value);
    if (subject->library)
        return ct_complain("--handler is given twice, but a run has one subject");
    *colon = '\0';
    *subject = (ct_subject){.library = value, .symbol = colon + 1};
    return true;
}

static bool set_timeout(ct_options *options, char *value) {
    char *end;
    double seconds = strtod(value, &end);
    if (end == value || *end || !(seconds >= 0.001 && seconds <= LONGEST_TIMEOUT_S))
        return ct_complain("--timeout takes seconds from 0.001 to %d, not '%s'", LONGEST_TIMEOUT_S,
                           value);
    options->settings.timeout_ms = (int)(seconds * 1000 + 0.5);
    return true;
}

static bool parse_count(const char *option, const char *value, long most, size_t *count) {
    char *end;
    long number = strtol(value, &end, 10);
    if (end == value || *end || number < 1 || number > most)
        return ct_complain("--%s takes a whole number from 1 to %ld, not '%s'", option, most,
                           value);
    *count = (size_t)number;
    return true;
}

static bool set_repeat(ct_options *options, char *value) {
    return parse_count("repeat", value, MOST_REPEATS, &options->repeat);
}

static bool set_jobs(ct_options *options, char *value) {
    return parse_count("jobs", value, MOST_JOBS, &options->jobs);
}

static bool set_format(ct_options *options, char *value) {
    for (size_t i = 0; i < ct_format_count; i++) {
        if (strcasecmp(value, ct_formats[i].name) == 0) {
            options->format = &ct_formats[i];
            return true;
        }
    }
    ct_text names = {0};
    for (size_t i = 0; i < ct_format_count; i++)
        ct_text_add(&names, " %s", ct_formats[i].name);
    ct_complain("unknown format '%s'; the formats are:%s", value, ct_text_string(&names));
    ct_text_free(&names);
    return false;
}

static bool set_output(ct_options *options, char *value) {
    options->output = value;
    return *value || ct_complain("--output takes the name of a file");
}

static bool set_baseline(ct_options *options, char *value) {
    if (options->baseline)
        return ct_complain("--baseline is given twice, but a run has one baseline");
    options->baseline = value;
    return *value || ct_complain("--baseline takes the name of an earlier JSON report");
}

typedef struct {
    const char *name;
    const char *value; /* NULL for a switch */
    bool (*set)(ct_options *options, char *value);
    size_t switch_offset;
    const char *help;
} option_row;

#define SWITCH(member) NULL, NULL, offsetof(ct_options, member)

static const option_row rows[] = {
    {"mode", "MODE,...", set_modes, 0, "run these modes (default: all)"},
    {"handler", "LIB:SYMBOL", set_handler, 0, "check the handlers that void SYMBOL(void) installs"},
    {"filter", "GLOB", set_filter, 0, "run only the cases that match; may be repeated"},
    {"skip", "GLOB", set_skip, 0, "leave out the cases that match; may be repeated"},
    {"timeout", "SECONDS", set_timeout, 0, "fail a child that takes longer (default: 10)"},
    {"repeat", "N", set_repeat, 0, "run each case N times, and count the verdicts"},
    {"jobs", "N", set_jobs, 0, "run N children at a time (default: one for each processor)"},
    {"format", "FORMAT", set_format, 0, "console (default) or json"},
    {"output", "FILE", set_output, 0, "write the report to FILE; the console still shows results"},
    {"baseline", "FILE", set_baseline, 0, "accept the failures in this earlier JSON report"},
    {"verbose", SWITCH(settings.verbose), "show the timeline of every case"},
    {"help", SWITCH(help), "show this help"},
    {"version", SWITCH(version), "show the version"},
};

void ct_options_add_help(ct_text *text) {
    for (const option_row *row = rows; row < rows + CT_COUNT(rows); row++) {
        size_t start = text->size;
        ct_text_add(text, "  --%s%s%s", row->name, row->value ? "=" : "",
                    row->value ? row->value : "");
        int width = (int)(text->size - start);
        ct_text_add(text, "%*s%s\n", width < 28 ? 28 - width : 1, "", row->help);
    }
}

static const option_row *row_named_by(const char *argument) {
    size_t length = strcspn(argument, "=");
    for (const option_row *row = rows; row < rows + CT_COUNT(rows); row++)
        if (length == strlen(row->name) + 2 && strncmp(argument, "--", 2) == 0 &&
            strncmp(argument + 2, row->name, length - 2) == 0)
            return row;
    return NULL;
}

static bool reject(const char *argument) {
    const option_row *named = row_named_by(argument);
    if (named && named->value)
        return ct_complain("--%s needs a value: --%s=%s", named->name, named->name, named->value);
    if (named)
        return ct_complain("--%s takes no value", named->name);
    ct_text names = {0};
    for (const option_row *row = rows; row < rows + CT_COUNT(rows); row++)
        ct_text_add(&names, " --%s", row->name);
    ct_complain("unknown option '%s'; the options are:%s", argument, ct_text_string(&names));
    ct_text_free(&names);
    return false;
}

static size_t processor_count(void) {
    cpu_set_t usable;
    int count = sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 1;
    return (size_t)(count < MOST_JOBS ? count : MOST_JOBS);
}

static bool apply(ct_options *options, int found, char *argument) {
    enum { OPERAND = 1 };
    /* An abbreviation that works today could become ambiguous in the next release. */
    const option_row *row = found == 0 ? row_named_by(argument) : NULL;
    if (found == OPERAND)
        return add_word(&options->operands, optarg);
    if (found == 'h')
        options->help = true;
    else if (!row)
        return reject(argument);
    else if (row->set)
        return row->set(options, optarg);
    else
        *(bool *)((char *)options + row->switch_offset) = true;
    return true;
}

bool ct_options_parse(ct_options *options, int argc, char **argv) {
    *options = (ct_options){.settings.timeout_ms = DEFAULT_TIMEOUT_MS,
                            .repeat = 1,
                            .jobs = processor_count(),
                            .format = &ct_formats[0]};
    struct option known[CT_COUNT(rows) + 1] = {0};
    for (size_t i = 0; i < CT_COUNT(rows); i++)
        known[i] =
            (struct option){rows[i].name, rows[i].value ? required_argument : no_argument, NULL, 0};
    opterr = 0;
    for (int at = optind, found; (found = getopt_long(argc, argv, "-h", known, NULL)) != -1;
         at = optind)
        if (!apply(options, found, argv[at]))
            return false;
    return optind == argc || ct_complain("unexpected '%s' after --", argv[optind]);
}

void ct_options_free(ct_options *options) {
    free(options->operands.items);
    free(options->modes.items);
    free(options->filters.items);
    free(options->skips.items);
}
