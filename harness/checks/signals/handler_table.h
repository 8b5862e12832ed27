/* Who handles each signal once a subject has installed its handlers. */
#ifndef CT_CHECKS_SIGNALS_HANDLER_TABLE_H
#define CT_CHECKS_SIGNALS_HANDLER_TABLE_H

#include "run/case.h"

/* Runs the subject once, and adds a table in whole lines; or one line on why there is none. */
void ct_survey_handlers(const ct_settings *settings, ct_text *table);

/* Runs the subject once. False also if that did not show whether it has a handler. */
bool ct_survey_finds_no_handler(const ct_settings *settings);

/* Runs a program twice, up to `width` at a time, and adds to the settings what later runs need not
 * find out: the signals that it never has a handler for, who prints its marker, and whether its
 * start-up must be followed. */
void ct_survey_program(ct_settings *settings, size_t width);

#endif
