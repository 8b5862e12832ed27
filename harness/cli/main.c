/* The crashtest command. */
#include "base/msan.h"
#include "checks/subject.h"
#include "cli/complain.h"
#include "cli/execute.h"
#include "cli/output.h"
#include "cli/select.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static bool subject_exists(const ct_settings *settings) {
    const char *library = settings->subject.library;
    ct_text message = {0};
    bool loadable = ct_subject_is_loadable(settings, &message);
    if (!loadable && !strchr(library, '/') && access(library, F_OK) == 0)
        ct_text_add(&message, " (for the file in this folder, write ./%s)", library);
    if (!loadable)
        ct_complain("cannot load the handler: %s", ct_text_string(&message));
    ct_text_free(&message);
    return loadable;
}

static int check(ct_cases *built_in, const ct_options *options) {
    if (!ct_select_cases(built_in, options) || !subject_exists(&options->settings))
        return CT_EXIT_USAGE;
    return ct_execute_cases(built_in, options);
}

static int list(ct_cases *built_in, const ct_options *options) {
    return ct_select_cases(built_in, options) ? ct_list_cases(built_in, options) : CT_EXIT_USAGE;
}

typedef struct {
    const char *name;
    const char *usage;
    const char *help;
    int (*run)(ct_cases *built_in, const ct_options *options);
} command;

/* The first has no name, and runs when none is given. */
static const command commands[] = {
    {"", "[OPTION]...", "run the built-in checks on a subject's signal handlers", check},
    {"list", "list [OPTION]...", "name the built-in checks", list},
};

static int show(ct_text *text) {
    bool written = ct_output_write(NULL, text);
    ct_text_free(text);
    return written ? CT_EXIT_PASS : CT_EXIT_ERROR;
}

static int show_help(const ct_cases *built_in) {
    ct_text text = {0};
    ct_text_add(&text, "Crashes child processes on purpose, and proves what happened next.\n\n"
                       "Usage:\n");
    for (size_t i = 0; i < CT_COUNT(commands); i++)
        ct_text_add(&text, "  crashtest %s\n      %s\n", commands[i].usage, commands[i].help);
    ct_text_add(&text, "\nOptions:\n");
    ct_options_add_help(&text);
    ct_text_add(&text, "\nModes:");
    ct_add_mode_names(&text, built_in);
    ct_text_add(&text, "\n\nExit status: 0 passed, 1 a case failed, 2 bad usage, 3 a case ended in "
                       "error,\n77 every case was skipped.\n");
    return show(&text);
}

static int show_version(void) {
    ct_text text = {0};
    ct_text_add(&text, "crashtest %s\n", CT_VERSION);
    return show(&text);
}

static const command *chosen_command(const ct_words *operands) {
    if (operands->count == 0)
        return &commands[0];
    ct_text names = {0};
    const command *chosen = NULL;
    for (size_t i = 1; i < CT_COUNT(commands); i++) {
        ct_text_add(&names, " %s", commands[i].name);
        if (strcmp(operands->items[0], commands[i].name) == 0)
            chosen = &commands[i];
    }
    if (!chosen)
        ct_complain("unknown command '%s'; the commands are:%s (a mode goes after --mode=)",
                    operands->items[0], ct_text_string(&names));
    ct_text_free(&names);
    if (chosen && operands->count > 1) {
        ct_complain("unexpected '%s' after %s", operands->items[1], chosen->name);
        return NULL;
    }
    return chosen;
}

static int dispatch(ct_cases *built_in, const ct_options *options) {
    if (options->help)
        return show_help(built_in);
    if (options->version)
        return show_version();
    const command *chosen = chosen_command(&options->operands);
    if (!chosen || (options->output && !ct_output_is_writable(options->output)))
        return CT_EXIT_USAGE;
    return chosen->run(built_in, options);
}

/* A caller may have left SIGCHLD ignored, signals blocked, or a standard descriptor closed. */
static void undo_inheritance(void) {
    (void)signal(SIGCHLD, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    int spare;
    while ((spare = open("/dev/null", O_RDWR)) >= 0 && spare <= STDERR_FILENO) {
    }
    if (spare >= 0)
        close(spare);
}

int main(int argc, char **argv) {
    ct_msan_enter_harness();
    undo_inheritance();
    ct_options options;
    ct_cases built_in = {0};
    int status = CT_EXIT_USAGE;
    if (ct_options_parse(&options, argc, argv)) {
        bool listed = ct_cases_add_built_in(&built_in) || ct_complain("out of memory");
        status = listed ? dispatch(&built_in, &options) : CT_EXIT_ERROR;
    }
    ct_cases_free(&built_in);
    ct_options_free(&options);
    return status;
}
