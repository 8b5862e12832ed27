/* A fault kills if its signal is blocked, as SIGSEGV is in its own handler. Reading the mask takes
 * a system call, so the library's handler notes when it is worth one. All of it is
 * async-signal-safe.
 */
#ifndef CT_HANDLERS_FAULT_MASK_H
#define CT_HANDLERS_FAULT_MASK_H

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "handlers/thread_local.h"

/* It stays set after a jump out of the handler, until ct_faults_block_again finds that out. */
extern CT_EAGER_THREAD_LOCAL atomic_bool ct_faults_may_be_blocked;

/* Notes the start of a handler for `signo` under `mask`, and returns the note to put back. */
bool ct_faults_enter_handler(int signo, const sigset_t *mask);

/* Unblock SIGSEGV and SIGBUS, and then restore the mask. */
void ct_faults_unblock(sigset_t *before);
void ct_faults_block_again(const sigset_t *before);

#endif
