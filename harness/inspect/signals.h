/* The names of signals and their codes. */
#ifndef CT_INSPECT_SIGNALS_H
#define CT_INSPECT_SIGNALS_H

#include <stdbool.h>
#include <stddef.h>

/* A short name, returned by value so that several fit in one call of printf. */
typedef struct {
    char text[32];
} ct_name;

enum { CT_FAULT_SIGNAL_COUNT = 7 };
extern const int ct_fault_signals[CT_FAULT_SIGNAL_COUNT];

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
