/* Whether this machine can raise a crasher's fault at all. */
#ifndef CT_CHECKS_SIGNALS_CRASHER_H
#define CT_CHECKS_SIGNALS_CRASHER_H

#include "run/case.h"

typedef enum { CT_FAULTS, CT_DOES_NOT_FAULT, CT_GOES_WRONG, CT_COULD_NOT_TRY } ct_trap_answer;

/* Tries it with no handler installed, and says in `detail` what it saw. */
ct_trap_answer ct_try_bare_crasher(const ct_crasher *crasher, const ct_settings *settings,
                                   ct_text *detail);

#endif
