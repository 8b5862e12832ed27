#include "inspect/signals.h"

#include "base/array.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* The kernel's header has it, but cannot be included beside the C library's. */
#ifndef SYS_SECCOMP
#define SYS_SECCOMP 1
#endif

const int ct_fault_signals[CT_FAULT_SIGNAL_COUNT] = {SIGFPE,  SIGSEGV, SIGBUS, SIGILL,
                                                     SIGTRAP, SIGABRT, SIGSYS};

enum { ANY_SIGNAL = 0 };

#define CODE(signo, name)                                                                          \
    { signo, name, #name }

static const struct {
    int signo;
    int code;
    const char *name;
} codes[] = {
    CODE(ANY_SIGNAL, SI_USER),   CODE(ANY_SIGNAL, SI_KERNEL), CODE(ANY_SIGNAL, SI_QUEUE),
    CODE(ANY_SIGNAL, SI_TIMER),  CODE(ANY_SIGNAL, SI_MESGQ),  CODE(ANY_SIGNAL, SI_ASYNCIO),
    CODE(ANY_SIGNAL, SI_SIGIO),  CODE(ANY_SIGNAL, SI_TKILL),  CODE(SIGFPE, FPE_INTDIV),
    CODE(SIGFPE, FPE_INTOVF),    CODE(SIGFPE, FPE_FLTDIV),    CODE(SIGFPE, FPE_FLTOVF),
    CODE(SIGFPE, FPE_FLTUND),    CODE(SIGFPE, FPE_FLTRES),    CODE(SIGFPE, FPE_FLTINV),
    CODE(SIGFPE, FPE_FLTSUB),    CODE(SIGSEGV, SEGV_MAPERR),  CODE(SIGSEGV, SEGV_ACCERR),
    CODE(SIGSEGV, SEGV_BNDERR),  CODE(SIGSEGV, SEGV_PKUERR),  CODE(SIGBUS, BUS_ADRALN),
    CODE(SIGBUS, BUS_ADRERR),    CODE(SIGBUS, BUS_OBJERR),    CODE(SIGBUS, BUS_MCEERR_AR),
    CODE(SIGBUS, BUS_MCEERR_AO), CODE(SIGILL, ILL_ILLOPC),    CODE(SIGILL, ILL_ILLOPN),
    CODE(SIGILL, ILL_ILLADR),    CODE(SIGILL, ILL_ILLTRP),    CODE(SIGILL, ILL_PRVOPC),
    CODE(SIGILL, ILL_PRVREG),    CODE(SIGILL, ILL_COPROC),    CODE(SIGILL, ILL_BADSTK),
    CODE(SIGTRAP, TRAP_BRKPT),   CODE(SIGTRAP, TRAP_TRACE),   CODE(SIGTRAP, TRAP_BRANCH),
    CODE(SIGTRAP, TRAP_HWBKPT),  CODE(SIGSYS, SYS_SECCOMP),   CODE(SIGSEGV, SEGV_MTEAERR),
    CODE(SIGSEGV, SEGV_MTESERR),
};

uint64_t ct_fault_signal_mask(void) {
    uint64_t mask = 0;
    for (size_t i = 0; i < CT_FAULT_SIGNAL_COUNT; i++)
        mask |= ct_signal_bit(ct_fault_signals[i]);
    return mask;
}

bool ct_is_fault_signal(int signo) {
    return signo > 0 && signo < NSIG && (ct_fault_signal_mask() & ct_signal_bit(signo));
}

ct_name ct_signal_name(int signo) {
    ct_name name;
    const char *abbreviation = sigabbrev_np(signo);
    if (abbreviation)
        (void)snprintf(name.text, sizeof name.text, "SIG%s", abbreviation);
    else
        (void)snprintf(name.text, sizeof name.text, "signal %d", signo);
    return name;
}

ct_name ct_code_name(int signo, int code) {
    ct_name name;
    (void)snprintf(name.text, sizeof name.text, "code %d", code);
    for (size_t i = 0; i < CT_COUNT(codes); i++)
        if (codes[i].code == code && (codes[i].signo == signo || codes[i].signo == ANY_SIGNAL))
            (void)snprintf(name.text, sizeof name.text, "%s", codes[i].name);
    return name;
}

static bool parse_number(const char *text, int *number) {
    enum { LARGEST = 1000 };
    char *end;
    long value = strtol(text, &end, 10);
    *number = (int)value;
    return end != text && !*end && value >= -LARGEST && value <= LARGEST;
}

/* "RTMIN", "RTMIN+2" or "RTMAX-1". */
static int parse_real_time(const char *text) {
    bool is_least = strncasecmp(text, "RTMIN", 5) == 0;
    int offset = 0;
    if ((!is_least && strncasecmp(text, "RTMAX", 5) != 0) ||
        (text[5] && (text[5] != (is_least ? '+' : '-') || !parse_number(text + 5, &offset))))
        return 0;
    int signo = (is_least ? SIGRTMIN : SIGRTMAX) + offset;
    return signo >= SIGRTMIN && signo <= SIGRTMAX ? signo : 0;
}

int ct_signal_parse(const char *text) {
    int signo = 0;
    if (parse_number(text, &signo))
        return signo > 0 && signo < NSIG ? signo : 0;
    const char *bare = strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text;
    if (strncasecmp(bare, "RTM", 3) == 0)
        return parse_real_time(bare);
    for (signo = 1; signo < NSIG; signo++)
        if (sigabbrev_np(signo) && strcasecmp(sigabbrev_np(signo), bare) == 0)
            return signo;
    return strcasecmp(bare, "ABORT") == 0 || strcasecmp(bare, "IOT") == 0 ? SIGABRT : 0;
}

bool ct_code_parse(const char *text, int *signo, int *code) {
    *signo = ANY_SIGNAL;
    for (size_t i = 0; i < CT_COUNT(codes); i++) {
        if (strcasecmp(codes[i].name, text) == 0 ||
            strcasecmp(strchr(codes[i].name, '_') + 1, text) == 0) {
            *signo = codes[i].signo;
            *code = codes[i].code;
            return true;
        }
    }
    return parse_number(text, code);
}
