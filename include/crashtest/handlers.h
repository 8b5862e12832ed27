/* Signal handlers that are fit to ship inside a runtime. They need only libc.
 *
 * Every function here may be called from any thread. Each one that returns an int returns 0 or an
 * errno value. */
#ifndef CT_HANDLERS_H
#define CT_HANDLERS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Strict ISO C hides siginfo_t. */
#if defined(__GLIBC__) && !defined(_POSIX_C_SOURCE)
#include <bits/types/siginfo_t.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* A claim is offered a signal before the previous action is. It returns true if it has dealt with
 * the signal, and the thread then resumes from `context`, a ucontext_t that the claim may change.
 * It returns false, having changed nothing, to pass the signal on.
 *
 * A claim runs in a signal handler, so it must be async-signal-safe; it need not keep errno. The
 * claims of one signal are asked in no promised order, and one that declined may be asked again if
 * another handler chains back to this library. */
typedef bool (*ct_claim_fn)(int signo, siginfo_t *info, void *context);

/* Adds `claim` to those of `signo`, and puts the library's handler on top if it is not there. A
 * signal that nobody claims is treated as the kernel would have treated it under the previous
 * action. A system call that the signal interrupts is restarted, unless the previous action is a
 * handler without SA_RESTART. Adding a claim that is already there does not add it twice.
 *
 * It fails with EINVAL if `claim` is NULL or the signal cannot be caught, with ENOSPC if the signal
 * has eight claims or eight different handlers have displaced the library's, and with EPERM if a
 * sanitizer refuses to give the signal up. It is async-signal-safe. */
int ct_chain_install(int signo, ct_claim_fn claim);

/* Removes `claim` from those of `signo`. With the last claim gone, the previous action is restored
 * if the library's handler is on top; beneath a later handler it stays in place and only forwards.
 * A call of the claim that another thread has begun is not waited for.
 *
 * It fails with EINVAL if `claim` is NULL or `signo` is no signal, and with ENOENT if the claim is
 * not installed. It is async-signal-safe. */
int ct_chain_uninstall(int signo, ct_claim_fn claim);

/* Makes an integer division that would trap, by zero or by overflow, yield an unspecified value.
 * It installs a claim on SIGFPE that steps over the instruction, which must be in readable memory.
 * Floating-point faults and sent signals go to the previous action. It fails as ct_chain_install
 * does, and is async-signal-safe. */
int ct_div_install(void);

/* Undoes ct_div_install. It fails as ct_chain_uninstall does, and is async-signal-safe. */
int ct_div_uninstall(void);

/* Sets whether the divide handler serves only the chosen threads; at first it serves all. The
 * setting is for the whole process and outlives ct_div_uninstall. It is async-signal-safe. */
void ct_div_limit_threads(bool limited);

/* Sets whether the calling thread is a chosen one; a new thread is not. It makes no system call,
 * and is async-signal-safe. */
void ct_div_choose_thread(bool chosen);

/* Returns the length of the 64-bit mode DIV or IDIV instruction at `code`, or 0 if the first
 * `available` bytes do not begin with a whole, valid one. It reads neither past `available` nor
 * past the end of the instruction, and is async-signal-safe. */
size_t ct_div_length(const uint8_t *code, size_t available);

/* Gives the calling thread an alternate signal stack with a guard page, so that handlers can run
 * after a stack overflow. It holds the kernel's signal frame and 256 KiB more, and is no smaller
 * than the one it replaces. A second call reuses the stack. The thread must call
 * ct_altstack_uninstall before it ends, or the stack leaks.
 *
 * It fails with ENOMEM, or with EPERM while the thread runs on an alternate stack. It is not
 * async-signal-safe. */
int ct_altstack_install(void);

/* Restores the calling thread's previous alternate stack, or none, and frees the library's.
 *
 * It fails with ENOENT if the thread has none from this library, with EBUSY if another has been
 * installed over it, whose owner may yet put it back, and with EPERM while the thread runs on it.
 * It is not async-signal-safe. */
int ct_altstack_uninstall(void);

/* Gives the calling thread the turn to write a crash report, and waits while another thread of the
 * process has it. Call ct_report_end before the signal is passed on.
 *
 * It fails with EDEADLK if this thread has the turn already, as after a fault inside the report. It
 * keeps errno, and is async-signal-safe. */
int ct_report_begin(void);

/* Gives up the turn. It keeps errno, and is async-signal-safe. */
void ct_report_end(void);

/* Writes all the bytes, and raises neither SIGPIPE nor SIGXFSZ.
 *
 * It fails as write does, and with ETIMEDOUT if the descriptor has no room for `patience_ms`. Until
 * ct_report_end, it then waits for that descriptor no more. Another writer that takes the room
 * first can still block it. It keeps errno, and is async-signal-safe. */
int ct_report_write(int descriptor, const void *bytes, size_t size, unsigned patience_ms);

/* A named number that SIGUSR2 prints. It belongs to the library, and lasts as long as the process.
 */
typedef struct ct_counter ct_counter;

/* Sets `*counter` to the counter of this name. A new one starts at 0, with a copy of the name.
 *
 * It fails with EINVAL if an argument is NULL or the name is empty or holds a control character,
 * with ENAMETOOLONG past 55 bytes, and with ENOSPC past 256 counters; `*counter` is then NULL. It
 * is async-signal-safe. */
int ct_counter_register(const char *name, ct_counter **counter);

/* These change a counter atomically, modulo 2^64, and do nothing with NULL. They make no system
 * call, and are async-signal-safe. */
void ct_counter_add(ct_counter *counter, int64_t change);
void ct_counter_set(ct_counter *counter, uint64_t value);

/* Makes SIGUSR2 write a line "NAME: VALUE" for each counter to `descriptor`, which the caller keeps
 * open. A previous handler is called afterwards; a previous default action is not taken. A second
 * call changes the descriptor.
 *
 * It fails with EBADF if the descriptor is not open for writing, and as ct_chain_install does. It
 * is async-signal-safe. */
int ct_counters_install(int descriptor);

/* Undoes ct_counters_install; the counters keep their values. It fails as ct_chain_uninstall does,
 * and like it does not wait for a dump that has begun. It is async-signal-safe. */
int ct_counters_uninstall(void);

/* Makes ct_safe_fetch, ct_safe_copy and ct_safe_copy_swap survive SIGSEGV and SIGBUS, with a claim
 * on each that takes only their faults. Without it they work, but fault as any other code does.
 *
 * The kernel kills a thread that faults while the signal is blocked. In a claim, and in a handler
 * that this library chains to, the three unblock what that handler's entry has blocked. Everywhere
 * else they make no system call, and the caller must not have either signal blocked.
 *
 * It fails as ct_chain_install does, and then adds neither claim. It is async-signal-safe. */
int ct_safe_install(void);

/* Undoes ct_safe_install. It fails as ct_chain_uninstall does, and is async-signal-safe. */
int ct_safe_uninstall(void);

/* Returns the word at `address`, or `fallback` if any byte of it cannot be read. The address need
 * not be aligned; if it is, the load is atomic. It keeps errno, and is async-signal-safe. */
uintptr_t ct_safe_fetch(const void *address, uintptr_t fallback);

/* The part of a destination that has been written: `size` bytes, from `offset` bytes in. */
typedef struct {
    size_t offset;
    size_t size;
} ct_copied;

/* Copies as memmove does, with any overlap and alignment, and sets `*copied` unless that is NULL.
 * It goes from the first byte up, or from the last byte down if `to` lies within the source and
 * past its start. It touches nothing outside the two buffers.
 *
 * It fails with EFAULT at the first byte that cannot be read or written. All that came before that
 * byte has then been copied, and the rest of the destination is unchanged. It keeps errno, and is
 * async-signal-safe. */
int ct_safe_copy(void *to, const void *from, size_t bytes, ct_copied *copied);

/* Does the same, but reverses the bytes of each element, and copies only whole elements. `to` may
 * equal `from`. It fails with EINVAL, having copied nothing, unless `element` is 2, 4 or 8 and
 * `bytes` is a multiple of it. */
int ct_safe_copy_swap(void *to, const void *from, size_t bytes, size_t element, ct_copied *copied);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
