/* Addresses in a stopped thread's process, noted so that they can be named once it is gone. */
#ifndef CT_OBSERVE_PLACES_H
#define CT_OBSERVE_PLACES_H

#include "observe/session.h"

ct_place ct_stop_place(const ct_stop *stop, uintptr_t pc, bool is_after);

/* Where the thread is. */
ct_place ct_stop_here(const ct_stop *stop);

/* The start of the executable mapping that holds the place, or 0 if there is no code there. */
uintptr_t ct_place_code_start(const ct_session *session, const ct_place *place);

/* Adds the thread's backtrace to the observation, up to a few for each run. */
void ct_stop_take_backtrace(ct_stop *stop);

/* Calls `found` for each function of these names in the thread's process: in the module that holds
 * `address`, or with 0 in all of them. */
void ct_stop_find_functions(ct_stop *stop, uintptr_t address, ct_function_search search);

#endif
