/* The names of signals and their codes. */
#ifndef CT_INSPECT_SIGNALS_H
#define CT_INSPECT_SIGNALS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A short name, returned by value so that several fit in one call of printf. */
typedef struct {
    char text[32];
} ct_name;

enum { CT_FAULT_SIGNAL_COUNT = 7 };
extern const int ct_fault_signals[CT_FAULT_SIGNAL_COUNT];

/* In the kernel's masks, signal n is bit n - 1. */
static inline uint64_t ct_signal_bit(int signo) {
    return UINT64_C(1) << (signo - 1);
}

/* The C library keeps signals 32 and 33 for itself, out of any mask that it is given. */
#define CT_SIGNALS_OF_LIBC (UINT64_C(3) << 31)

uint64_t ct_fault_signal_mask(void);
bool ct_is_fault_signal(int signo);

/* Whether a process sent the signal, as opposed to the processor or the kernel raising it. */
static inline bool ct_is_sent(int code) {
    return code <= 0;
}

/* "SIGSEGV", or "signal 40". */
ct_name ct_signal_name(int signo);

/* "SEGV_MAPERR", or "code 99". */
ct_name ct_code_name(int signo, int code);

/* Reads "SIGSEGV", "segv" or "11". Returns 0 for anything else. */
int ct_signal_parse(const char *text);

/* Reads "SEGV_MAPERR", "maperr" or "1". `*signo` is the signal that the name belongs to, or 0. */
bool ct_code_parse(const char *text, int *signo, int *code);

#endif
