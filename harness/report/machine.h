/* A probe's results as a table. */
#ifndef CT_REPORT_MACHINE_H
#define CT_REPORT_MACHINE_H

#include "inspect/signals.h"
#include "observation/machine.h"

const char *ct_console_write_machine(ct_text *text, const ct_machine *machine);

/* "10de", or "????" for an id that could not be read. */
ct_name ct_pci_id(int id);

#endif
