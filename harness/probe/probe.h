/* What this machine and build can show, each tried for real in a child. The probe command and a
 * suite's `requires` get their answers here. */
#ifndef CT_PROBE_PROBE_H
#define CT_PROBE_PROBE_H

#include "observation/machine.h"
#include "run/case.h"

/* Adds a line to `trace` for each step. Returns NULL, or why something could not be tried,
 * which lives as long as `machine`. */
const char *ct_probe_machine(ct_machine *machine, const ct_settings *settings, ct_text *trace);
void ct_machine_free(ct_machine *machine);

typedef enum {
    CT_PROBE_HAS,
    CT_PROBE_LACKS,
    CT_PROBE_MALFORMED,
    CT_PROBE_FAILED,  /* it could not be tried, as when fork fails */
    CT_PROBE_UNKNOWN, /* it is not one of the probe's names */
} ct_probe_answer;

/* Tries one name, such as "seccomp" or "gpu:10de". For the middle three, `why` gets the cause. */
ct_probe_answer ct_probe_name(const char *name, const ct_settings *settings, ct_text *why);

#endif
