/* What a check can have any subject do, at CT_EVENT_READY, through the thread that is to fault.
 * Where the subject cannot, each returns false and ends the run as a skip that says why. */
#ifndef CT_RUN_STEERING_H
#define CT_RUN_STEERING_H

#include "observation/action.h"
#include "run/trial.h"

/* Finds functions of its C library. `names` ends with NULL. If the first is malloc, that must be
 * glibc's. */
bool ct_subject_find(const ct_subject_type *type, ct_stop *stop, const char *const *names,
                     uintptr_t *addresses);

/* For a function that it need not have. Returns 0 if there is none. */
uintptr_t ct_subject_lookup(const ct_subject_type *type, ct_stop *stop, const char *name);

/* For a check that a sanitizer's wrapper of the handler would pass in its place. `function` is one
 * that only this sanitizer defines. */
bool ct_subject_lacks_sanitizer(const ct_subject_type *type, ct_stop *stop, const char *function);

/* The same for every sanitizer that wraps handlers. */
bool ct_subject_has_bare_signals(const ct_subject_type *type, ct_stop *stop);

/* Calls one, and puts the thread back. `result` may be NULL. */
bool ct_subject_call(ct_stop *stop, uintptr_t function, uint64_t argument, uintptr_t *result);

/* Starts a thread in a stub, with the stopped thread's mask. Its faults count as provoked.
 * `create` is the subject's pthread_create, and `handle` gets the pthread_t. */
bool ct_subject_start_thread(const ct_subject_type *type, ct_stop *stop, uintptr_t create,
                             const char *stub, int signo, uintptr_t *handle);

/* The same, but it leaves the thread for the caller to resume. Returns NULL for false. */
ct_thread *ct_subject_make_thread(const ct_subject_type *type, ct_stop *stop, uintptr_t create,
                                  const char *stub, int signo, uintptr_t *handle);

/* The first half of that: the thread is left stopped, for the caller to set its PC and resume. */
bool ct_subject_create_thread(ct_stop *stop, uintptr_t create, int signo, uintptr_t *handle,
                              ct_stop *started);

/* The address is 0 if the subject has no such hook. */
bool ct_subject_find_hook(const ct_trial *trial, ct_stop *stop, ct_hook hook, uintptr_t *address);

/* Calls the hook of --thread-init, unless it is 0. */
bool ct_subject_init_thread(ct_stop *stop, uintptr_t hook);

/* Makes a system call that writes its answer through the argument of that index. */
bool ct_subject_ask(ct_stop *stop, ct_syscall call, size_t index, void *answer, size_t size);

bool ct_subject_action(ct_stop *stop, int signo, ct_action *action);

/* The signals other than faults that it has a handler for. */
uint64_t ct_subject_async_signals(ct_stop *stop);

/* Ends a run that has shown what it was for, whether or not a fault has gone in. */
void ct_subject_dismiss(ct_session *session);

/* The trial, with a stimulus that its subscribers choose: by ct_subject_send, or by setting the
 * thread's registers. `crasher` must outlive it, and names the signal that is to come. */
ct_trial ct_trial_steered(ct_trial trial, ct_crasher *crasher);

/* Once it goes on, the thread calls first(argument), and unless that is 0, then(its_argument, 0).
 */
void ct_subject_send(ct_stop *stop, uintptr_t first, uint64_t argument, uintptr_t then,
                     uint64_t its_argument);

#endif
