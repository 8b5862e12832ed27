#include "cli/commands.h"

#include "checks/signals/handler_table.h"
#include "cli/execute/display.h"
#include "cli/execute/execute.h"
#include "cli/io/complain.h"
#include "cli/io/output.h"
#include "cli/markers.h"
#include "cli/options/select.h"
#include "cli/suite/suite.h"
#include "probe/probe.h"
#include "run/subject.h"

#include <stdio.h>
#include <unistd.h>

/* Complains of `why` unless all is well, and frees it. */
static bool settle(bool is_well, const char *prefix, ct_text *why) {
    if (!is_well)
        ct_complain("%s%s", prefix, why->size ? why->data : "out of memory");
    ct_text_free(why);
    return is_well;
}

static bool library_exists(const ct_subject *subject, const ct_settings *settings,
                           const char *prefix) {
    const char *library = subject->library;
    ct_text why = {0};
    bool loadable = ct_subject_is_loadable(subject, settings->timeout_ms, &why);
    if (!loadable && !strchr(library, '/') && access(library, F_OK) == 0)
        ct_text_add(&why, " (for the file in this folder, write ./%s)", library);
    return settle(loadable, prefix, &why);
}

static bool copy_routines_exist(const ct_settings *settings) {
    return library_exists(&settings->copy, settings, "cannot load the copy routine: ") &&
           library_exists(&settings->copy_swap, settings, "cannot load the swapping routine: ");
}

/* A program's are looked for in each run, since it may load them late. */
static bool hooks_exist(const ct_settings *settings) {
    ct_subject each = settings->subject;
    for (size_t i = 0; i < CT_HOOK_COUNT; i++) {
        if (!(each.symbol = each.hooks[i]))
            continue;
        if (!each.library)
            return ct_complain("--thread-init and --uninstall name functions of a subject, so "
                               "they need --handler or -- COMMAND");
        if (!library_exists(&each, settings, "cannot find the subject's function: "))
            return false;
    }
    return true;
}

static bool choose_subject(ct_options *options) {
    ct_subject *subject = &options->settings.subject;
    const ct_scenario *program = &options->scenario;
    memcpy(subject->hooks, options->hooks, sizeof subject->hooks);
    if (!program->command.words && options->program_flag)
        return ct_complain("--%s is about a program, so it needs -- COMMAND",
                           options->program_flag);
    if (!program->command.words)
        return library_exists(subject, &options->settings, "cannot load the handler: ") &&
               hooks_exist(&options->settings);
    if (subject->library)
        return ct_complain("--handler and -- COMMAND each name a subject, but a run has one");
    subject->command = program->command;
    subject->ready = program->ready;
    ct_text why = {0};
    return settle(ct_command_exists(&subject->command, &why), "", &why);
}

static void show_handlers(const ct_options *options) {
    ct_text table = {0};
    ct_survey_handlers(&options->settings, &table);
    ct_text_add(&table, "\n");
    if (ct_display_open(options).shows_results)
        ct_output_write(NULL, &table);
    else
        (void)fputs(ct_text_string(&table), stderr);
    ct_text_free(&table);
}

static int check(ct_cases *built_in, ct_options *options) {
    if (!ct_select_cases(built_in, options) || !choose_subject(options) ||
        !copy_routines_exist(&options->settings))
        return CT_EXIT_USAGE;
    if (options->settings.verbose)
        show_handlers(options);
    return ct_execute_cases(built_in, options);
}

static int run_scenarios(ct_cases *cases, ct_options *options) {
    if (!ct_select_cases(cases, options))
        return CT_EXIT_USAGE;
    CT_EACH (item, cases)
        if (ct_scenario_must_run_alone(item->data))
            options->jobs = 1;
    return ct_execute_cases(cases, options);
}

static int run(ct_cases *built_in, ct_options *options) {
    (void)built_in;
    ct_scenario *scenario = &options->scenario;
    if (!scenario->command.words) {
        ct_complain("run needs a program: crashtest run --expect-... -- COMMAND...");
        return CT_EXIT_USAGE;
    }
    ct_text why = {0};
    if (!settle(ct_scenario_complete(scenario, &why), "", &why))
        return CT_EXIT_USAGE;
    ct_cases cases = {0};
    bool added =
        ct_cases_add(&cases, "run", scenario->crasher ? scenario->crasher->name : "command",
                     ct_scenario_case(scenario, NULL));
    int status =
        added || ct_complain("out of memory") ? run_scenarios(&cases, options) : CT_EXIT_ERROR;
    ct_cases_free(&cases);
    return status;
}

static int with_suites(ct_options *options, int (*use)(ct_cases *cases, ct_options *options)) {
    ct_suites suites = {0};
    ct_cases cases = {0};
    ct_text why = {0};
    bool loaded = true;
    for (size_t i = 1; loaded && i < options->operands.count; i++)
        loaded = ct_suites_load(&suites, options->operands.items[i], options, &cases, &why);
    int status = settle(loaded, "", &why) ? use(&cases, options) : CT_EXIT_USAGE;
    ct_cases_free(&cases);
    ct_suites_free(&suites);
    return status;
}

static int suite(ct_cases *built_in, ct_options *options) {
    (void)built_in;
    return with_suites(options, run_scenarios);
}

static bool format_suits(bool suits, const char *command, const ct_options *options) {
    return suits || ct_complain("%s has no %s format; it has console and json", command,
                                options->format->name);
}

static int list_chosen(ct_cases *cases, ct_options *options) {
    return format_suits(options->format->write_list, "list", options) &&
                   ct_select_cases(cases, options)
               ? ct_list_cases(cases, options)
               : CT_EXIT_USAGE;
}

static int list(ct_cases *built_in, ct_options *options) {
    return options->operands.count > 1 ? with_suites(options, list_chosen)
                                       : list_chosen(built_in, options);
}

static int probe(ct_cases *built_in, ct_options *options) {
    (void)built_in;
    if (!format_suits(options->format->write_machine, "probe", options))
        return CT_EXIT_USAGE;
    ct_machine machine = {0};
    ct_text trace = {0};
    ct_text text = {0};
    const char *error = ct_probe_machine(&machine, &options->settings, &trace);
    if (options->settings.verbose) {
        ct_text_add_indented(&text, "probe: ", trace.data, trace.size);
        (void)fputs(ct_text_string(&text), stderr);
        ct_text_truncate(&text, 0);
    }
    error = error ? error : options->format->write_machine(&text, &machine);
    bool written =
        error ? ct_complain("cannot probe: %s", error) : ct_output_write(options->output, &text);
    ct_text_free(&text);
    ct_text_free(&trace);
    ct_machine_free(&machine);
    return written ? CT_EXIT_PASS : CT_EXIT_ERROR;
}

static int markers(ct_cases *built_in, ct_options *options) {
    (void)built_in;
    return format_suits(options->format->write_regions, "markers", options)
               ? ct_list_markers(options)
               : CT_EXIT_USAGE;
}

typedef struct {
    const char *name;
    unsigned id; /* a CT_FOR_* bit */
    bool takes_files;
    const char *usage;
    const char *help;
    int (*run)(ct_cases *built_in, ct_options *options);
} command;

/* The first has no name, and runs when none is given. */
static const command commands[] = {
    {"", CT_FOR_CHECKS, false, "[OPTION]... [-- COMMAND...]",
     "run the built-in checks on a subject's signal handlers", check},
    {"run", CT_FOR_RUN, false, "run [--crash=NAME] --expect-... [OPTION]... -- COMMAND...",
     "make a fault happen in a program, and judge what comes of it", run},
    {"suite", CT_FOR_SUITE, true, "suite [OPTION]... FILE...", "run the scenarios of YAML files",
     suite},
    {"list", CT_FOR_LIST, true, "list [OPTION]... [FILE]...",
     "name the built-in checks, or the cases of suite files", list},
    {"probe", CT_FOR_PROBE, false, "probe [OPTION]...", "try what this machine and build can show",
     probe},
    {"markers", CT_FOR_MARKERS, true, "markers [OPTION]... FILE...",
     "list the marked regions of assembly text and ELF files", markers},
};

ct_usage ct_command_usage(size_t index) {
    if (index >= CT_COUNT(commands))
        return (ct_usage){0};
    return (ct_usage){commands[index].name, commands[index].usage, commands[index].help};
}

const ct_usage ct_exit_statuses[] = {
    {"0", NULL, "something passed, and nothing failed"},
    {"1", NULL, "a case failed, or one that passed in the baseline was skipped"},
    {"2", NULL, "bad usage, or a bad input file"},
    {"3", NULL, "no failure, but a case ended in error or the report was not written"},
    {"77", NULL, "every case was skipped, or no handler of the subject was checked"},
};
const size_t ct_exit_status_count = CT_COUNT(ct_exit_statuses);

static const command *named_command(const char *name) {
    ct_text names = {0};
    const command *chosen = NULL;
    for (size_t i = 1; i < CT_COUNT(commands); i++) {
        ct_text_add(&names, " %s", commands[i].name);
        if (strcmp(name, commands[i].name) == 0)
            chosen = &commands[i];
    }
    if (!chosen)
        ct_complain("unknown command '%s'; the commands are:%s (a mode goes after --mode=, and a "
                    "program after --)",
                    name, ct_text_string(&names));
    ct_text_free(&names);
    return chosen;
}

static bool suits(const command *chosen, const ct_options *options) {
    const ct_words *operands = &options->operands;
    const char *name = *chosen->name ? chosen->name : "the built-in checks";
    if (operands->count > 1 && !chosen->takes_files)
        return ct_complain("unexpected '%s' after %s%s", operands->items[1], name,
                           chosen->id == CT_FOR_RUN ? "; the program goes after --" : "");
    if (operands->count < 2 && chosen->takes_files && chosen->id != CT_FOR_LIST)
        return ct_complain("%s needs at least one file", name);
    if (options->scenario.command.words && !(chosen->id & (CT_FOR_CHECKS | CT_FOR_RUN)))
        return ct_complain("%s takes no program after --", name);
    CT_EACH (given, &options->given)
        if (!(given->commands & chosen->id))
            return ct_complain("--%s is not an option of %s%s", given->name, name,
                               given->commands == CT_FOR_RUN ? "; it is one of run" : "");
    return !options->output || ct_output_is_writable(options->output);
}

int ct_commands_run(ct_cases *built_in, ct_options *options) {
    const command *chosen =
        options->operands.count ? named_command(options->operands.items[0]) : &commands[0];
    return chosen && suits(chosen, options) && ct_shard_from_environment(&options->shard)
               ? chosen->run(built_in, options)
               : CT_EXIT_USAGE;
}
