/* The functions that the kernel calls, one for each layer. All of it is async-signal-safe. */
#ifndef CT_HANDLERS_ENTRIES_H
#define CT_HANDLERS_ENTRIES_H

#include "handlers/saved_action.h"

enum { CT_ENTRY_COUNT = 8 };

typedef void (*ct_entry_fn)(int signo, siginfo_t *info, void *context);

ct_entry_fn ct_entry_function(int entry);

/* Where the entry forwards a signal that nobody claims. */
ct_saved_action *ct_entry_previous(int entry, int signo);

#endif
