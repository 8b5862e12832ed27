#include "cli/execute/display.h"

#include "base/clock.h"
#include "cli/io/output.h"
#include "report/console.h"

#include <stdio.h>
#include <unistd.h>

#define PROGRESS_DELAY CT_SECOND
#define PROGRESS_INTERVAL (100 * CT_MILLISECOND)

enum { LONGEST_LIST = 30 };

static bool is_capable_terminal(int descriptor) {
    const char *terminal = getenv("TERM");
    return isatty(descriptor) && !(terminal && strcmp(terminal, "dumb") == 0);
}

ct_display ct_display_open(const ct_options *options) {
    const char *no_colour = getenv("NO_COLOR");
    return (ct_display){
        .shows_results = options->output ? !ct_output_is_stdout(options->output)
                                         : options->format == &ct_formats[0],
        .colour = is_capable_terminal(STDOUT_FILENO) && !(no_colour && *no_colour),
        .on_terminal = isatty(STDERR_FILENO),
        .next_progress = ct_now() + PROGRESS_DELAY,
    };
}

bool ct_display_lists_cases(const ct_options *options, const ct_cases *cases) {
    if (options->operands.count || options->settings.verbose || cases->count <= LONGEST_LIST)
        return true;
    const char *first = cases->items[0].name;
    bool is_one_mode =
        strncmp(first, cases->items[cases->count - 1].name, strcspn(first, "/") + 1) == 0;
    return is_one_mode;
}

/* With spaces, not an escape code, so that it suits any terminal. */
void ct_display_clear_progress(ct_display *display) {
    if (display->progress_is_shown)
        (void)fprintf(stderr, "\r%70s\r", "");
    display->progress_is_shown = false;
}

static void show(ct_display *display, ct_text *text) {
    ct_display_clear_progress(display);
    if (display->shows_results && !display->failed)
        display->failed = !ct_output_write(NULL, text);
    ct_text_free(text);
}

void ct_display_entry(ct_display *display, const ct_report *report, size_t index) {
    if (!report->lists_cases) {
        ct_display_progress(display, "cases done", index + 1, report->count);
        return;
    }
    ct_text text = {0};
    ct_console_add_entry(&text, report, index, display->colour);
    show(display, &text);
}

void ct_display_summary(ct_display *display, const ct_report *report) {
    ct_text text = {0};
    ct_console_add_summary(&text, report, display->colour);
    show(display, &text);
}

void ct_display_progress(ct_display *display, const char *name, size_t done, size_t total) {
    if (!display->on_terminal || ct_now() < display->next_progress)
        return;
    ct_text line = {0};
    ct_text_add_printable(&line, name, strnlen(name, 40));
    ct_text_add(&line, ": %zu of %zu", done, total);
    (void)fprintf(stderr, "\r%-70.70s", ct_text_string(&line));
    ct_text_free(&line);
    display->progress_is_shown = true;
    display->next_progress = ct_now() + PROGRESS_INTERVAL;
}
