/* What a person sees during a run: each result in order or the findings at the end, and on a
 * terminal the progress. */
#ifndef CT_CLI_EXECUTE_DISPLAY_H
#define CT_CLI_EXECUTE_DISPLAY_H

#include "cli/options/options.h"

typedef struct {
    bool shows_results; /* false when stdout is for the report alone */
    bool colour;
    bool on_terminal;
    bool progress_is_shown;
    int64_t next_progress;
    bool failed; /* to write */
} ct_display;

ct_display ct_display_open(const ct_options *options);

/* False for an audit that is long enough to be shown as findings. */
bool ct_display_lists_cases(const ct_options *options, const ct_cases *cases);

void ct_display_entry(ct_display *display, const ct_report *report, size_t index);
void ct_display_summary(ct_display *display, const ct_report *report);
void ct_display_progress(ct_display *display, const char *name, size_t done, size_t total);
void ct_display_clear_progress(ct_display *display);

#endif
