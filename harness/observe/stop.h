/* What a driver may do with the stopped thread of an event. */
#ifndef CT_OBSERVE_STOP_H
#define CT_OBSERVE_STOP_H

#include "inspect/registers.h"
#include "observation/observation.h"

typedef struct ct_stop ct_stop;

const ct_observation *ct_stop_observation(const ct_stop *stop);
const ct_registers *ct_stop_registers(const ct_stop *stop);

/* Ends the run now, with CT_END_FINISHED. */
void ct_stop_finish(ct_stop *stop);

/* Gives the child this long from now, in place of what it had left. */
void ct_stop_set_timeout(ct_stop *stop, int milliseconds);

/* Adds the thread's backtrace to the observation, up to a few for each run. */
void ct_stop_take_backtrace(ct_stop *stop);

/* At a fault: fills in the marking of the observation's copy of it. */
void ct_stop_read_marking(ct_stop *stop, const ct_event *fault);

/* Brings the observation's output and findings up to this moment. */
void ct_stop_read_output(ct_stop *stop);

/* Whether no handler will run for the signal of this fault. */
bool ct_stop_signal_is_fatal(const ct_stop *stop, int signo);

/* A failure of any of these is the observation's error, unless the thread has been killed. */
void ct_stop_set_registers(ct_stop *stop, const ct_registers *registers);
void ct_stop_write(ct_stop *stop, uintptr_t address, const void *bytes, size_t size);
uint64_t ct_stop_get_mask(ct_stop *stop);
void ct_stop_set_mask(ct_stop *stop, uint64_t mask);

/* `set` is an NT_* number of <elf.h>. Getting returns the size, or 0 if there is no such set. */
size_t ct_stop_get_register_set(ct_stop *stop, unsigned set, void *buffer, size_t capacity);
void ct_stop_set_register_set(ct_stop *stop, unsigned set, const void *buffer, size_t size);

/* At the faults of two threads: holds the first until the second has come, and then runs both
 * through their handlers in step, with the main thread ahead by so many instructions. With 0 they
 * are kept on the same instruction wherever their paths allow. */
void ct_stop_interleave(ct_stop *stop, int head_start);

/* Calls `found` for each function of these names in the thread's process. */
void ct_stop_find_functions(ct_stop *stop, const char *const *names, size_t count,
                            void (*found)(void *context, size_t name, uintptr_t address),
                            void *context);

/* From now on, a handler that reaches this function gives CT_EVENT_CALL. */
void ct_stop_watch(ct_stop *stop, uintptr_t function);

/* The same, but a call that the filter picks gives no event and does not use up the breakpoint. */
typedef bool ct_call_filter(pid_t thread, const ct_registers *registers);
void ct_stop_watch_except(ct_stop *stop, uintptr_t function, ct_call_filter *is_ignored);

/* A plan's is_settled_by_finding is asked only once such a wire is laid, and only until the child
 * calls a watched function from anywhere. */
void ct_stop_lay_tripwire(ct_stop *stop, uintptr_t function);

#endif
