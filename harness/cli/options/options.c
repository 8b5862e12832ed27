#include "cli/options/options.h"

#include "cli/io/complain.h"
#include "cli/options/keys.h"

#include <getopt.h>
#include <sched.h>
#include <strings.h>

enum { DEFAULT_TIMEOUT_MS = 10000, MOST_JOBS = 256 };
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

static bool parse_function(const char *option, const char *example, char *value,
                           ct_subject *subject) {
    char *colon = strrchr(value, ':');
    if (!colon || colon == value || !colon[1])
        return ct_complain("--%s takes LIB:SYMBOL, such as ./libvm.so:%s, not '%s'", option,
                           example, value);
    if (subject->library)
        return ct_complain("--%s is given twice, but a run has one subject", option);
    *colon = '\0';
    *subject = (ct_subject){.library = value, .symbol = colon + 1};
    return true;
}

static bool set_handler(ct_options *options, char *value) {
    return parse_function("handler", "install", value, &options->settings.subject);
}

static bool set_hook(ct_options *options, ct_hook hook, const char *option, const char *value) {
    if (options->hooks[hook])
        return ct_complain("--%s is given twice, but takes one value", option);
    options->hooks[hook] = value;
    return *value || ct_complain("--%s takes the name of a function of the subject's", option);
}

static bool set_thread_init(ct_options *options, char *value) {
    return set_hook(options, CT_HOOK_THREAD_INIT, "thread-init", value);
}

static bool set_uninstall(ct_options *options, char *value) {
    return set_hook(options, CT_HOOK_UNINSTALL, "uninstall", value);
}

static bool set_copy(ct_options *options, char *value) {
    return parse_function("copy", "move", value, &options->settings.copy);
}

static bool set_copy_swap(ct_options *options, char *value) {
    return parse_function("copy-swap", "swap", value, &options->settings.copy_swap);
}

/* A copy routine chooses its mode. Nothing that the user names may go unchecked in silence. */
static bool choose_copy_mode(ct_options *options) {
    if (!ct_names_copy_routine(&options->settings))
        return true;
    CT_EACH (mode, &options->modes)
        if (strcasecmp(*mode, "copy") == 0)
            return true;
    if (options->modes.count)
        return ct_complain("a copy routine is named, but --mode leaves out copy");
    if (options->settings.subject.library || options->scenario.command.words)
        return ct_complain("a copy routine runs only the copy mode, which checks no handlers; to "
                           "check both, name the modes, as in --mode=sigsegv,copy");
    return add_word(&options->modes, "copy");
}

static bool set_timeout(ct_options *options, char *value) {
    ct_text why = {0};
    bool valid = ct_parse_timeout(value, &options->settings.timeout_ms, &why) ||
                 ct_complain("--timeout %s", ct_text_string(&why));
    ct_text_free(&why);
    return valid;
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

static bool set_shard(ct_options *options, char *value) {
    return ct_shard_parse(&options->shard, value);
}

static bool set_sysfs(ct_options *options, char *value) {
    options->settings.sysfs = value;
    return *value || ct_complain("--sysfs takes the name of a folder");
}

typedef struct {
    const char *name;
    unsigned commands;
    const char *value; /* NULL for a switch */
    bool (*set)(ct_options *options, char *value);
    size_t switch_offset;
    const char *help;
} option_row;

#define SWITCH(member) NULL, NULL, offsetof(ct_options, member)

enum {
    BUILT_IN = CT_FOR_CHECKS | CT_FOR_LIST,
    CASES = BUILT_IN | CT_FOR_RUN | CT_FOR_SUITE,
    ALL = 0xffff,
};

static const option_row own_rows[] = {
    {"mode", BUILT_IN | CT_NOT_REPLAYED, "MODE,...", set_modes, 0,
     "run these modes (default: all)"},
    {"handler", BUILT_IN, "LIB:SYMBOL", set_handler, 0,
     "check the handlers that void SYMBOL(void) installs"},
    {"thread-init", BUILT_IN, "SYMBOL", set_thread_init, 0,
     "the subject's void SYMBOL(void) that sets up a new thread"},
    {"uninstall", BUILT_IN, "SYMBOL", set_uninstall, 0,
     "the subject's void SYMBOL(void) that removes its handlers"},
    {"copy", BUILT_IN, "LIB:SYMBOL", set_copy, 0,
     "check a copy routine that is shaped like memmove"},
    {"copy-swap", BUILT_IN, "LIB:SYMBOL", set_copy_swap, 0,
     "check a byte-swapping SYMBOL(to, from, bytes, element)"},
    {"filter", CASES | CT_NOT_REPLAYED, "GLOB", set_filter, 0,
     "run only the cases that match; may be repeated"},
    {"skip", CASES | CT_NOT_REPLAYED, "GLOB", set_skip, 0,
     "leave out the cases that match; may be repeated"},
    {"timeout", ALL, "SECONDS", set_timeout, 0, "fail a child that takes longer (default: 10)"},
    {"repeat", CASES, "N", set_repeat, 0, "run each case N times, and count the verdicts"},
    {"jobs", CASES | CT_NOT_REPLAYED, "N", set_jobs, 0,
     "run N children at a time (default: one for each processor)"},
    {"shard", CASES | CT_NOT_REPLAYED, "I/N", set_shard, 0,
     "run only the Ith of N shares of the cases, counting from 1"},
    {"sysfs", CT_FOR_PROBE | CT_FOR_SUITE | CT_FOR_LIST, "DIR", set_sysfs, 0,
     "look for GPUs in this tree (default: /sys)"},
    {"format", ALL | CT_NOT_REPLAYED, "FORMAT", set_format, 0,
     "console (default), json, tap or junit"},
    {"output", ALL | CT_NOT_REPLAYED, "FILE", set_output, 0,
     "write the report to FILE; the console still shows results"},
    {"baseline", CASES | CT_NOT_REPLAYED, "FILE", set_baseline, 0,
     "accept the failures in this earlier JSON report"},
    {"verbose", ALL | CT_NOT_REPLAYED, SWITCH(settings.verbose),
     "show who handles each signal, and every timeline"},
    {"help", ALL, SWITCH(help), "show this help"},
    {"version", ALL, SWITCH(version), "show the version"},
};

enum { OWN_ROWS = CT_COUNT(own_rows), ROW_LIMIT = OWN_ROWS + CT_KEY_LIMIT };

/* After the rows above come a scenario's keys. The name is NULL past the last. */
static option_row row_at(size_t index) {
    if (index < OWN_ROWS)
        return own_rows[index];
    ct_key key = ct_key_at(index - OWN_ROWS);
    unsigned commands = CT_FOR_RUN | (key.uses & CT_KEY_FOR_CHECKS ? CT_FOR_CHECKS : 0U) |
                        (key.uses & CT_KEY_FOR_SUITES ? CT_FOR_SUITE : 0U);
    return (option_row){
        .name = key.name, .commands = commands, .value = key.value, .help = key.help};
}

ct_usage ct_option_usage(size_t index) {
    option_row row = row_at(index);
    return (ct_usage){row.name, row.value, row.help};
}

void ct_options_add_help(ct_text *text) {
    option_row row;
    for (size_t i = 0; (row = row_at(i)).name; i++) {
        if (i == 0 || i == OWN_ROWS)
            ct_text_add(text,
                        i ? "\nOptions of run, and keys of a suite's scenarios (the checks on "
                            "a program\ntake --ready, --thread and --scratch too):\n"
                          : "\nOptions:\n");
        size_t start = text->size;
        ct_text_add(text, "  --%s%s%s", row.name, row.value ? "=" : "", row.value ? row.value : "");
        int width = (int)(text->size - start);
        ct_text_add(text, "%*s%s\n", width < 29 ? 29 - width : 1, "", row.help);
    }
}

/* Returns ROW_LIMIT if there is none. */
static size_t row_named_by(const char *argument) {
    size_t length = strcspn(argument, "=");
    option_row row;
    for (size_t i = 0; (row = row_at(i)).name; i++)
        if (length == strlen(row.name) + 2 && strncmp(argument, "--", 2) == 0 &&
            strncmp(argument + 2, row.name, length - 2) == 0)
            return i;
    return ROW_LIMIT;
}

static bool reject(const char *argument) {
    option_row row = row_at(row_named_by(argument));
    if (row.name && row.value)
        return ct_complain("--%s needs a value: --%s=%s", row.name, row.name, row.value);
    if (row.name)
        return ct_complain("--%s takes no value", row.name);
    ct_text names = {0};
    for (size_t i = 0; (row = row_at(i)).name; i++)
        ct_text_add(&names, " --%s", row.name);
    ct_complain("unknown option '%s'; the options are:%s", argument, ct_text_string(&names));
    ct_text_free(&names);
    return false;
}

static bool apply_key(ct_options *options, const ct_key *key) {
    CT_EACH (earlier, &options->given)
        if (earlier->name == key->name && key->value && !(key->uses & CT_KEY_REPEATS))
            return ct_complain("--%s is given twice, but takes one value", key->name);
    options->program_flag = key->name;
    ct_text why = {0};
    bool applied = key->set(&options->scenario, key, optarg, &why) ||
                   ct_complain("--%s %s", key->name, ct_text_string(&why));
    ct_text_free(&why);
    return applied;
}

static bool apply_row(ct_options *options, size_t index) {
    const option_row row = row_at(index);
    ct_given_option *given = CT_PUSH(&options->given);
    if (!given || (row.value && !(given->value = strdup(optarg))))
        return ct_complain("out of memory");
    bool applied = true;
    if (index >= OWN_ROWS) {
        const ct_key key = ct_key_at(index - OWN_ROWS);
        applied = apply_key(options, &key);
    } else if (row.set) {
        applied = row.set(options, optarg);
    } else {
        *(bool *)((char *)options + row.switch_offset) = true;
    }
    given->name = row.name;
    given->commands = row.commands;
    return applied;
}

static size_t processor_count(void) {
    cpu_set_t usable;
    int count = sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 1;
    return (size_t)(count < MOST_JOBS ? count : MOST_JOBS);
}

static bool apply(ct_options *options, int found, char *argument) {
    enum { OPERAND = 1 };
    if (found == OPERAND)
        return add_word(&options->operands, optarg);
    options->help |= found == 'h';
    /* An abbreviation that works today could become ambiguous in the next release. */
    size_t index = found == 0 ? row_named_by(argument) : ROW_LIMIT;
    return found == 'h' || (index < ROW_LIMIT ? apply_row(options, index) : reject(argument));
}

bool ct_options_parse(ct_options *options, int argc, char **argv) {
    *options = (ct_options){.invoked_as = argv[0],
                            .settings.timeout_ms = DEFAULT_TIMEOUT_MS,
                            .repeat = 1,
                            .jobs = processor_count(),
                            .format = &ct_formats[0]};
    struct option known[ROW_LIMIT + 1] = {0};
    option_row row;
    for (size_t i = 0; (row = row_at(i)).name; i++)
        known[i] = (struct option){row.name, row.value ? required_argument : no_argument, NULL, 0};
    opterr = 0;
    int at = optind;
    for (int found; (found = getopt_long(argc, argv, "-h", known, NULL)) != -1; at = optind)
        if (!apply(options, found, argv[at]))
            return false;
    if (optind < argc)
        options->scenario.command.words = argv + optind;
    if (optind == argc && at != argc)
        return ct_complain("a program must follow --");
    return choose_copy_mode(options);
}

void ct_options_free(ct_options *options) {
    ct_scenario_free(&options->scenario);
    CT_EACH (given, &options->given)
        free(given->value);
    free(options->given.items);
    free(options->operands.items);
    free(options->modes.items);
    free(options->filters.items);
    free(options->skips.items);
}
